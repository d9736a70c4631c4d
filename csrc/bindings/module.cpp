// restride._core. Its Python signatures are in python/restride/_core.pyi.
#include "bindings/bindings.h"
#include "copy/conversion.h"
#include "fill/ramp.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"
#include "runtime/tuning.h"

namespace restride::bindings {
namespace {

// Values `first` and on of a Ramp, and then `last` in the last place, unless it is None.
void ramp(py::array target, const py::str& name, Index first, double divisor, double step,
          double start, py::handle last) {
  const Ramp ramp = {scalar_named(PyUnicode_AsUTF8(name.ptr())), divisor, step, start};
  const Index count = target.size() - !last.is_none();
  require(ramp.scalar != Scalar::bf16 && target.itemsize() == copy::width_of(ramp.scalar) &&
              target.flags() & py::array::c_style && count >= 0,
          "the target does not fit");
  Byte* const data = writeable_data(target);
  if (!last.is_none()) {
    // Adding -0.0 changes no number, not even a zero.
    fill::write_ramp({ramp.scalar, 1, -0.0, last.cast<double>()}, 0, 1,
                     data + count * target.itemsize());
  }
  without_gil(target.nbytes(), [&] { fill::write_ramp(ramp, first, count, data); });
}

py::list available_isas() {
  py::list names;
  for (const Table* table : available_tables()) names.append(table->name);
  return names;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  bind_copy(module);
  bind_lists(module);
  bind_memo(module);
  bind_regroup(module);
  bind_results(module);
  bind_select(module);
  module.def("ramp", ramp);
  module.def("address", [](const py::array& array) { return std::uintptr_t(array.data()); });
  module.def("get_num_threads", thread_limit);
  module.def("set_num_threads", set_thread_limit);
  module.def("isa", [] { return active_table().name; });
  module.def("available_isas", available_isas);
  module.def("set_isa", use_table);
  module.def("set_eager", set_eager);
}

}  // namespace restride::bindings

// threadpoolctl finds a pool by the symbols of its library.
extern "C" PYBIND11_EXPORT int restride_get_num_threads() { return restride::thread_limit(); }
extern "C" PYBIND11_EXPORT void restride_set_num_threads(int count) {
  restride::set_thread_limit(count);
}
