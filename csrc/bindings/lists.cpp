// Loops over lists of arrays, which in Python would take longer than copying small ones.
#include <vector>

#include "bindings/numpy_api.h"

namespace restride::bindings {
namespace {

struct Bounds {
  std::uintptr_t low, high;

  bool meets(const Bounds& other) const { return low < other.high && other.low < high; }
};

Bounds bounds_of(const py::array& array) {
  const auto start = std::uintptr_t(array.data());
  Bounds bounds = {start, start + array.itemsize()};
  for (Index i = 0; i < array.ndim(); ++i) {
    const Index reach = (array.shape()[i] - 1) * array.strides()[i];
    (reach < 0 ? bounds.low : bounds.high) += reach;
  }
  return bounds;
}

// Whether all are plain ndarrays with the shape and the dtype of the first.
bool are_alike(const py::list& items) {
  for (const py::handle item : items) {
    if (!is_plain_array(item)) return false;
    const py::array array = as_array(item), first = as_array(PyList_GET_ITEM(items.ptr(), 0));
    if (!same_shape(shape_of(array), shape_of(first)) || !array.dtype().is(first.dtype())) {
      return false;
    }
  }
  return true;
}

// Whether none reaches into the span of memory that `other` does.
bool are_clear_of(const py::list& arrays, const py::array& other) {
  const Bounds bounds = bounds_of(other);
  for (const py::handle array : arrays) {
    if (bounds_of(as_array(array)).meets(bounds)) return false;
  }
  return true;
}

// Whether all are writeable and contiguous, and no two overlap.
bool are_separate_buffers(const py::list& arrays) {
  std::vector<Bounds> all;
  for (const py::handle item : arrays) {
    const py::array array = as_array(item);
    if (!array.writeable() || !(array.flags() & py::array::c_style)) return false;
    all.push_back(bounds_of(array));
  }
  std::ranges::sort(all, {}, &Bounds::low);
  return std::ranges::adjacent_find(all, &Bounds::meets) == all.end();
}

}  // namespace

void bind_lists(py::module_& module) {
  module.def("bounds", [](const py::array& array) {
    const Bounds bounds = bounds_of(array);
    return std::pair(bounds.low, bounds.high);
  });
  module.def("are_alike", are_alike);
  module.def("are_clear_of", are_clear_of);
  module.def("are_separate_buffers", are_separate_buffers);
}

}  // namespace restride::bindings
