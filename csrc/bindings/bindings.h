// What the binding files share. Only this folder sees Python.
//
// Arrays are taken as py::array, which converts nothing: array_t would turn an `out` into a
// discarded copy, and the buffer protocol refuses datetime and bfloat16.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <span>
#include <string_view>

#include "kernels/table.h"

namespace restride::bindings {

namespace py = pybind11;

void bind_copy(py::module_& module);
void bind_lists(py::module_& module);
void bind_memo(py::module_& module);
void bind_regroup(py::module_& module);
void bind_results(py::module_& module);
void bind_select(py::module_& module);

inline std::span<const Index> shape_of(const py::array& array) {
  return {array.shape(), std::size_t(array.ndim())};
}
inline std::span<const Index> strides_of(const py::array& array) {
  return {array.strides(), std::size_t(array.ndim())};
}
// A loop, because ranges::equal calls memcmp, which takes longer over so few numbers.
inline bool same_shape(std::span<const Index> first, std::span<const Index> second) {
  return std::ranges::equal(first, second, [](Index a, Index b) { return a == b; });
}
inline const Byte* data_of(const py::array& array) {
  return static_cast<const Byte*>(array.data());
}
inline Byte* writeable_data(py::array& array) { return static_cast<Byte*>(array.mutable_data()); }

// Whether the items hold references, which only NumPy may copy: dtype.hasobject.
inline bool holds_references(const py::array& array) { return array.dtype().flags() & 1; }

// What a function of the C API returned, or its exception.
template <class Object = py::object>
Object owned(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<Object>(result);
}

// The Python layer checks arguments and words the errors. These guard memory against a fault there.
inline void require(bool condition, const char* what) {
  if (!condition) throw py::value_error(what);
}

inline py::array as_array(py::handle object) {
  require(py::isinstance<py::array>(object), "expected an array");
  return py::reinterpret_borrow<py::array>(object);
}

// Calls a C function that may take the GIL. While the interpreter exits, that ends a daemon thread
// by unwinding its stack, which would release objects without the GIL. The thread sleeps instead.
template <class Call>
auto outlasting_exit(Call call) {
  struct Parking {
    bool armed = true;
    ~Parking() {
      while (armed) pause();
    }
  } parking;
  const auto result = call();
  parking.armed = false;
  return result;
}

// An uninitialised C-contiguous array.
py::array allocate(py::dtype dtype, std::span<const Index> shape);

// A tuple of integers, one for each axis of an array.
class Extents {
 public:
  Extents() {}
  explicit Extents(py::handle tuple) {
    require(PyTuple_Check(tuple.ptr()), "expected a tuple");
    for (const py::handle item : py::reinterpret_borrow<py::tuple>(tuple)) {
      const Index extent = PyLong_AsSsize_t(item.ptr());
      if (extent == -1 && PyErr_Occurred()) throw py::error_already_set();
      add(extent);
    }
  }

  void add(Index extent) {
    require(size_ < kMostAxes, "an array can have at most 64 axes");
    items_[size_++] = extent;
  }
  std::size_t size() const { return size_; }
  Index operator[](std::size_t i) const { return items_[i]; }
  const Index* begin() const { return items_; }
  const Index* end() const { return items_ + size_; }

 private:
  static constexpr std::size_t kMostAxes = 64;

  std::size_t size_ = 0;
  Index items_[kMostAxes];
};

inline int position_of(std::string_view name, std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  require(found != names.end(), "unknown name");
  return int(found - names.begin());
}

inline Scalar scalar_named(std::string_view name) {
  return Scalar(position_of(name, {"uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64",
                                   "int64", "float16", "bfloat16", "float32", "float64"}));
}

// Less work than this takes no longer than getting the GIL back from another thread may.
constexpr Index kHoldGilBytes = 128 << 10;

// Runs `work`, which moves about `bytes` and touches no Python object, without the GIL.
template <class Work>
void without_gil(Index bytes, Work work) {
  if (bytes < kHoldGilBytes) return work();
  std::exception_ptr failure;
  PyThreadState* state = PyEval_SaveThread();
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  outlasting_exit([state] { return PyEval_RestoreThread(state), 0; });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace restride::bindings
