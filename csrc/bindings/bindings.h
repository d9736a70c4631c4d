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
void bind_select(py::module_& module);

inline std::span<const Index> shape_of(const py::array& array) {
  return {array.shape(), std::size_t(array.ndim())};
}
inline std::span<const Index> strides_of(const py::array& array) {
  return {array.strides(), std::size_t(array.ndim())};
}
inline const Byte* data_of(const py::array& array) {
  return static_cast<const Byte*>(array.data());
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

// py::array's own constructors allocate vectors, which a small call cannot afford.
inline py::array allocate(py::dtype dtype, std::span<const Index> shape) {
  const auto& numpy = py::detail::npy_api::get();
  if (dtype.itemsize() == 0) {  // the C API would widen an empty string to one character
    py::list extents;
    for (const Index extent : shape) extents.append(extent);
    return py::handle(reinterpret_cast<PyObject*>(numpy.PyArray_Type_))(extents, dtype);
  }
  // NumPy lets go of the GIL while it zeroes memory, as it does for strings and objects.
  PyObject* array = outlasting_exit([&] {
    return numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, dtype.release().ptr(),
                                       int(shape.size()), shape.data(), nullptr, nullptr, 0,
                                       nullptr);
  });
  if (!array) throw py::error_already_set();
  return py::reinterpret_steal<py::array>(array);
}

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
