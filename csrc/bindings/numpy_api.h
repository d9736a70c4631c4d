// NumPy's own C API, for what pybind11 does not wrap.
#pragma once

#include "bindings/bindings.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace restride::bindings {

// Each file that calls the API has a table of its own to load. That is left until a call needs it,
// so that the module loads without NumPy.
static inline void load_numpy_api() {
  if (PyArray_ImportNumPyAPI() < 0) throw py::error_already_set();
}

// Whether it is an ndarray and no subclass.
static inline bool is_plain_array(py::handle object) {
  load_numpy_api();
  return PyArray_CheckExact(object.ptr());
}

}  // namespace restride::bindings
