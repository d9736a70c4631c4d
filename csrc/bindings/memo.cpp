// Remembers what a function made of its arguments, so that a call checks and prepares them once.
//
// functools.lru_cache goes by equality, and equal arguments can give other bits: 0.0 and -0.0, or
// 0.1 and np.float64(0.1). It also takes no list or array. Here the key is each argument's type and
// bytes, and a call with anything whose value cannot be read off is not remembered.
#include <string>
#include <unordered_map>
#include <vector>

#include "bindings/numpy_api.h"

namespace restride::bindings {
namespace {

class Key {
 public:
  // `holder` gets the objects that are known by their address, which must outlive the key.
  explicit Key(std::vector<py::object>* holder = nullptr) : holder_(holder) {}

  // False if `object` has no key.
  bool add(PyObject* object, int depth = 0) {
    PyTypeObject* const type = Py_TYPE(object);
    if (!add_value(type)) return false;
    if (type == &PyLong_Type) {
      int overflows;
      return add_value(PyLong_AsLongLongAndOverflow(object, &overflows)) && !overflows;
    }
    if (type == &PyFloat_Type) return add_value(PyFloat_AS_DOUBLE(object));
    if (object == Py_None || type == &PyBool_Type) return add_value(object);
    if (type == &PyUnicode_Type) {
      return PyUnicode_IS_COMPACT_ASCII(object) &&
             add_sized(PyUnicode_DATA(object), PyUnicode_GET_LENGTH(object));
    }
    if (type == &PyBytes_Type)
      return add_sized(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
    if (type == &PyTuple_Type || type == &PyList_Type) {
      const std::span items(PySequence_Fast_ITEMS(object), PySequence_Fast_GET_SIZE(object));
      return depth < kDeepest && add_value(items.size()) &&
             std::ranges::all_of(items, [&](PyObject* item) { return add(item, depth + 1); });
    }
    return add_from_numpy(object);
  }

  std::string_view bytes() const { return {bytes_, size_}; }

 private:
  static constexpr int kDeepest = 4;
  // What is made of larger arguments is not worth its memory.
  static constexpr std::size_t kLongest = 32 << 10;

  bool add_from_numpy(PyObject* object) {
    load_numpy_api();
    if (PyArray_CheckExact(object)) {
      auto* array = reinterpret_cast<PyArrayObject*>(object);
      return PyArray_ISNUMBER(array) && PyArray_IS_C_CONTIGUOUS(array) &&
             add_dtype(PyArray_DESCR(array)) &&
             add_sized(PyArray_DIMS(array), PyArray_NDIM(array) * sizeof(npy_intp)) &&
             add_sized(PyArray_DATA(array), PyArray_NBYTES(array));
    }
    if (PyType_Check(object)) {
      auto* type = reinterpret_cast<PyTypeObject*>(object);
      return (is_fixed(type) || PyType_IsSubtype(type, &PyGenericArrType_Type)) &&
             add_address(object);
    }
    if (PyArray_DescrCheck(object)) return add_dtype(reinterpret_cast<PyArray_Descr*>(object));
    // A time span is an integer too, but its bytes leave out the unit.
    if (!is_fixed(Py_TYPE(object)) || PyArray_IsScalar(object, Timedelta) ||
        !(PyArray_IsScalar(object, Number) || PyArray_IsScalar(object, Bool))) {
      return false;
    }
    npy_clongdouble value = {};
    PyArray_ScalarAsCtype(object, &value);
    return add_value(value);
  }

  bool add_dtype(PyArray_Descr* dtype) {
    const bool plain =
        PyDataType_ISNUMBER(dtype) && !PyDataType_HASFIELDS(dtype) && !PyDataType_METADATA(dtype);
    return add_value(plain) && (plain ? add_value(dtype->type_num) && add_value(dtype->byteorder)
                                      : add_address(reinterpret_cast<PyObject*>(dtype)));
  }

  static bool is_fixed(PyTypeObject* type) { return !PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE); }

  bool add_address(PyObject* object) {
    if (holder_) holder_->push_back(py::reinterpret_borrow<py::object>(object));
    return add_value(object);
  }

  bool add_sized(const void* data, std::size_t size) {
    return add_value(size) && (size == 0 || add_bytes(data, size));
  }

  template <class T>
  bool add_value(const T& value) {
    return add_bytes(&value, sizeof value);
  }

  bool add_bytes(const void* data, std::size_t size) {
    if (size > capacity_ - size_ && !spill(size)) return false;
    std::memcpy(bytes_ + size_, data, size);
    size_ += size;
    return true;
  }

  bool spill(std::size_t more) {
    if (more > kLongest - size_) return false;
    spilled_.reset(new char[capacity_ = kLongest]);
    bytes_ = static_cast<char*>(std::memcpy(spilled_.get(), in_place_, size_));
    return true;
  }

  std::vector<py::object>* holder_;
  std::size_t size_ = 0;
  char in_place_[1024];
  char* bytes_ = in_place_;
  std::size_t capacity_ = sizeof in_place_;
  std::unique_ptr<char[]> spilled_;
};

// The GIL guards it.
class Memo {
 public:
  Memo(py::object function, std::size_t capacity)
      : function_(std::move(function)), capacity_(capacity) {}

  py::object operator()(const py::args& arguments) {
    Key key;
    if (!key.add(arguments.ptr())) return call(arguments);
    if (last_ && last_->first == key.bytes()) return last_->second.result;
    if (const auto found = recent_.find(key.bytes()); found != recent_.end()) {
      last_ = &*found;
      return found->second.result;
    }
    const auto old = older_.find(key.bytes());
    const py::object result = old == older_.end() ? call(arguments) : old->second.result;
    // Another thread may have changed a list or an array during the call.
    Entry entry = {result, {}};
    if (Key again(&entry.held); again.add(arguments.ptr()) && again.bytes() == key.bytes()) {
      Entries forgotten;
      if (recent_.size() == capacity_) {
        last_ = nullptr;
        forgotten.swap(older_);
        older_.swap(recent_);
      }
      last_ = &*recent_.emplace(key.bytes(), std::move(entry)).first;
    }
    return result;
  }

 private:
  struct Entry {
    py::object result;
    std::vector<py::object> held;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Entries = std::unordered_map<std::string, Entry, Hash, std::equal_to<>>;

  py::object call(const py::args& arguments) const {
    return owned(
        outlasting_exit([&] { return PyObject_Call(function_.ptr(), arguments.ptr(), nullptr); }));
  }

  py::object function_;
  std::size_t capacity_;
  Entries recent_, older_;
  const Entries::value_type* last_ = nullptr;  // spares a loop the hashing
};

}  // namespace

void bind_memo(py::module_& module) {
  module.def("remembering", [](py::object function, std::size_t capacity) {
    return py::cpp_function([memo = std::make_shared<Memo>(std::move(function), capacity)](
                                const py::args& arguments) { return (*memo)(arguments); });
  });
}

}  // namespace restride::bindings
