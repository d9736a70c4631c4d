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

constexpr int kDeepest = 4;  // of nested lists

class Key {
 public:
  // `holder` gets the objects that are known by their address, which must outlive the key.
  explicit Key(std::vector<py::object>* holder = nullptr) : holder_(holder) {}

  // False if `object` has no key.
  bool add(PyObject* object, int depth = 0) {
    PyTypeObject* const type = Py_TYPE(object);
    if (!add_value(type)) return false;
    if (type == &PyLong_Type) return add_integer(object);
    if (type == &PyFloat_Type) return add_value(PyFloat_AS_DOUBLE(object));
    if (object == Py_None || type == &PyBool_Type) return add_value(object);
    if (PyUnicode_Check(object)) {
      hold(reinterpret_cast<PyObject*>(type));
      return PyUnicode_IS_ASCII(object) &&
             add_sized(PyUnicode_DATA(object), PyUnicode_GET_LENGTH(object));
    }
    if (type == &PyBytes_Type)
      return add_sized(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
    if (PyTuple_Check(object) || type == &PyList_Type) {
      const std::span items(PySequence_Fast_ITEMS(object), PySequence_Fast_GET_SIZE(object));
      if (type != &PyTuple_Type && type != &PyList_Type) {  // such as torch.Size
        hold(reinterpret_cast<PyObject*>(type));
        if (!std::ranges::all_of(items, [](PyObject* item) { return PyLong_CheckExact(item); }))
          return false;
      }
      return depth < kDeepest && add_value(items.size()) &&
             std::ranges::all_of(items, [&](PyObject* item) { return add(item, depth + 1); });
    }
    return add_from_numpy(object);
  }

  std::string_view bytes() const { return {bytes_, size_}; }

 private:
  // What is made of larger arguments is not worth its memory.
  static constexpr std::size_t kLongest = 64 << 10;

  bool add_integer(PyObject* object) {
    int overflows;
    if (!add_value(PyLong_AsLongLongAndOverflow(object, &overflows)) || !add_value(char(overflows)))
      return false;
    if (!overflows) return true;
    const unsigned long long value = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred()) return add_value(value);
    PyErr_Clear();
    return false;
  }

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
    // A StringDType owns its array's text, which a key must not keep alive.
    if (PyDataType_REFCHK(dtype)) return false;
    const bool plain =
        PyDataType_ISNUMBER(dtype) && !PyDataType_HASFIELDS(dtype) && !PyDataType_METADATA(dtype);
    return add_value(plain) && (plain ? add_value(dtype->type_num) && add_value(dtype->byteorder)
                                      : add_address(reinterpret_cast<PyObject*>(dtype)));
  }

  static bool is_fixed(PyTypeObject* type) { return !PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE); }

  void hold(PyObject* object) {
    if (holder_) holder_->push_back(py::reinterpret_borrow<py::object>(object));
  }

  bool add_address(PyObject* object) {
    hold(object);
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

// `object` with copies of its lists and arrays, which no other thread can change.
py::object snapshot(py::handle object, int depth = 0) {
  if (depth < kDeepest && (PyList_CheckExact(object.ptr()) || PyTuple_CheckExact(object.ptr()))) {
    py::list items;
    for (const py::handle item : owned<py::tuple>(PySequence_Tuple(object.ptr()))) {
      items.append(snapshot(item, depth + 1));
    }
    return PyList_CheckExact(object.ptr()) ? py::object(items) : py::tuple(items);
  }
  if (!is_plain_array(object)) return py::reinterpret_borrow<py::object>(object);
  return owned(outlasting_exit([&] { return PyObject_CallMethod(object.ptr(), "copy", nullptr); }));
}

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
    return remember(snapshot(arguments));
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

  py::object remember(const py::object& arguments) {
    Entry entry;
    Key key(&entry.held);
    if (!key.add(arguments.ptr())) return call(arguments);
    const auto old = older_.find(key.bytes());
    const py::object result = entry.result =
        old == older_.end() ? call(arguments) : old->second.result;
    Entries forgotten;  // destroyed last, because that may run Python code
    if (recent_.size() == capacity_) {
      last_ = nullptr;
      forgotten.swap(older_);
      older_.swap(recent_);
    }
    last_ = &*recent_.emplace(key.bytes(), std::move(entry)).first;
    return result;
  }

  py::object call(py::handle arguments) const {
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
