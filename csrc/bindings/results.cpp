// New arrays. NumPy makes and owns them, with a memory handler of ours for all but small ones.
#include "bindings/numpy_api.h"
#include "bindings/recycler.h"

namespace restride::bindings {
namespace {

// Changing the handler takes as long as aligned stores save on so many bytes, or on slices so long.
constexpr Index kAlignedBytes = 128 << 10;
constexpr Index kAlignedSliceBytes = 1 << 10;

// Never destroyed, because arrays may be freed while the process exits.
Recycler& recycler = *new Recycler;

PyDataMem_Handler handler = {
    "restride",
    1,
    {nullptr, [](void*, std::size_t bytes) -> void* { return recycler.allocate(bytes); },
     [](void*, std::size_t count, std::size_t width) -> void* {
       Byte* data = recycler.allocate(count * width);
       return data ? std::memset(data, 0, count * width) : nullptr;
     },
     [](void*, void* data, std::size_t bytes) -> void* {
       return data ? recycler.resize(static_cast<Byte*>(data), bytes) : recycler.allocate(bytes);
     },
     [](void*, void* data, std::size_t) {
       if (data) recycler.release(static_cast<Byte*>(data));
     }}};

PyObject* handler_capsule() {
  static PyObject* capsule = nullptr;
  if (capsule) return capsule;
  load_numpy_api();
  // NumPy's own allocator asks for huge pages, if the user lets it.
  const PyDataMemAllocator& heap = py::reinterpret_borrow<py::capsule>(PyDataMem_DefaultHandler)
                                       .get_pointer<PyDataMem_Handler>()
                                       ->allocator;
  recycler.use({heap.ctx, heap.malloc, heap.realloc, heap.free});
  return capsule = py::capsule(&handler, "mem_handler").release().ptr();
}

// While it lives, this thread's new arrays use our handler, unless the program has set its own.
class Aligning {
 public:
  explicit Aligning(bool wanted) {
    recycler.expire();
    if (!wanted) return;
    PyObject* const ours = handler_capsule();
    before_ = owned(PyDataMem_SetHandler(ours));
    if (before_.ptr() != PyDataMem_DefaultHandler) restore();
  }
  ~Aligning() { restore(); }

 private:
  void restore() {
    if (before_) Py_XDECREF(PyDataMem_SetHandler(std::exchange(before_, {}).ptr()));
  }

  py::object before_;
};

// In floating point, because a shape that NumPy will refuse may overflow.
double bytes_of(const py::dtype& dtype, std::span<const Index> shape) {
  double bytes = double(dtype.itemsize());
  for (const Index extent : shape) bytes *= double(extent);
  return bytes;
}

// py::array's own constructors allocate vectors, which a small call cannot afford.
py::array make_array(py::dtype dtype, std::span<const Index> shape) {
  load_numpy_api();
  if (dtype.itemsize() == 0) {  // the C API would widen an empty string to one character
    py::list extents;
    for (const Index extent : shape) extents.append(extent);
    return py::handle(reinterpret_cast<PyObject*>(&PyArray_Type))(extents, dtype);
  }
  // NumPy's allocator lets go of the GIL while it zeroes memory, as it does for strings and
  // objects.
  return owned<py::array>(outlasting_exit([&] {
    return PyArray_NewFromDescr(&PyArray_Type,
                                reinterpret_cast<PyArray_Descr*>(dtype.release().ptr()),
                                int(shape.size()), shape.data(), nullptr, nullptr, 0, nullptr);
  }));
}

// A new array for each index of the first axis.
py::list allocate_slices(const py::array& whole) {
  const auto shape = shape_of(whole).subspan(1);
  py::list slices(whole.shape(0));
  const Aligning aligning(whole.nbytes() >= kAlignedBytes &&
                          bytes_of(whole.dtype(), shape) >= kAlignedSliceBytes);
  for (Index i = 0; i < whole.shape(0); ++i) {
    PyList_SET_ITEM(slices.ptr(), i, make_array(whole.dtype(), shape).release().ptr());
  }
  return slices;
}

}  // namespace

py::array allocate(py::dtype dtype, std::span<const Index> shape) {
  const Aligning aligning(bytes_of(dtype, shape) >= kAlignedBytes);
  return make_array(std::move(dtype), shape);
}

void bind_results(py::module_& module) {
  module.def("allocate", [](py::handle shape, py::dtype dtype) {
    return allocate(std::move(dtype), Extents(shape));
  });
  module.def("allocate_slices", allocate_slices);
  module.def("could_allocate", [](std::size_t bytes) {
    handler_capsule();
    return recycler.could_allocate(bytes);
  });
  module.def("keep_at_most", [](std::size_t bytes) { recycler.keep_at_most(bytes); });
}

}  // namespace restride::bindings
