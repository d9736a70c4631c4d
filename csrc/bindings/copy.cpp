// Arrays and lists of arrays, as problems for the copy engine.
#include "copy/copy.h"

#include <optional>

#include "bindings/numpy_api.h"
#include "copy/conversion.h"
#include "copy/slices.h"

namespace restride::bindings {
namespace {

struct Conversion {
  std::optional<copy::Conversion> elements;  // none for a mere change of byte order
  bool swap_source;
  bool swap_target;
};

Conversion make_conversion(std::string_view name, std::string_view source, std::string_view target,
                           bool swap_source, bool swap_target, const py::bytes& parameters,
                           Index channels) {
  Conversion conversion{std::nullopt, swap_source, swap_target};
  const auto text = std::string_view(parameters);
  const std::span bytes(reinterpret_cast<const Byte*>(text.data()), text.size());
  if (name == "lookup") {
    conversion.elements.emplace(bytes, channels);
  } else if (name != "identity") {
    constexpr Operation kOperations[] = {Operation::cast, Operation::normalize, Operation::quantize,
                                         Operation::quantize};
    conversion.elements.emplace(
        kOperations[position_of(name, {"cast", "normalize", "nearest", "trunc"})],
        scalar_named(source), scalar_named(target), bytes, channels, name == "trunc");
  }
  return conversion;
}

// What happens to each element, and along which axis a conversion's channels lie, if any.
struct Treatment {
  const Conversion* conversion = nullptr;
  Index channel_axis = -1;

  // A problem without axes.
  copy::Problem problem(Index source_width, Index target_width,
                        std::span<const Index> shape) const {
    copy::Problem problem(source_width, target_width);
    if (conversion) {
      problem.swap_source = conversion->swap_source;
      problem.swap_target = conversion->swap_target;
      if (conversion->elements) problem.conversion = &*conversion->elements;
    }
    const copy::Conversion* c = problem.conversion;
    require(c ? source_width == c->source_width() && target_width == c->target_width()
              : source_width == target_width,
            "item sizes do not fit");
    require(!c || c->channels() == 1 ||
                (channel_axis >= 0 && channel_axis < std::ssize(shape) &&
                 shape[channel_axis] == c->channels()),
            "channels do not fit");
    return problem;
  }

  bool is_channel(Index axis) const {
    return axis == channel_axis && conversion->elements && conversion->elements->channels() > 1;
  }
};

void copy_array(const py::array& source, py::array target, const Treatment& treatment) {
  const auto shape = shape_of(target);
  require(same_shape(shape_of(source), shape), "shapes differ");
  copy::Problem problem = treatment.problem(source.itemsize(), target.itemsize(), shape);
  for (Index i = 0; i < std::ssize(shape); ++i) {
    problem.axes.add(
        {shape[i], source.strides()[i], target.strides()[i], 0, treatment.is_channel(i)});
  }
  const copy::Operands operands = {data_of(source), writeable_data(target)};
  without_gil(problem.traffic(), [&] { copy::run(problem, operands); });
}

// Copies between the slices of `whole` and the arrays of `list`, which are on the side `listed`.
void copy_list(const py::list& list, py::array whole, copy::Side listed,
               const Treatment& treatment) {
  const bool stacks = listed == copy::kSource;
  const auto shape = shape_of(whole);
  const py::tuple arrays(list);  // keeps them alive, whatever other threads do to the list
  require(!shape.empty() && shape[0] == std::ssize(arrays), "lengths differ");
  if (arrays.empty()) return;
  const Index width = as_array(arrays[0]).itemsize();
  copy::Problem problem = stacks ? treatment.problem(width, whole.itemsize(), shape)
                                 : treatment.problem(whole.itemsize(), width, shape);
  for (Index i = 0; i < std::ssize(shape); ++i) {
    problem.axes.add(
        {shape[i], whole.strides()[i], whole.strides()[i], 0, treatment.is_channel(i)});
  }
  copy::Slices slices(listed, shape);
  for (const py::handle item : arrays) {
    const py::array array = as_array(item);
    require(same_shape(shape_of(array), shape.subspan(1)) && array.itemsize() == width &&
                (stacks || array.writeable()),
            "an array of the list does not fit");
    slices.add(data_of(array), strides_of(array));
  }
  const Byte* data = stacks ? writeable_data(whole) : data_of(whole);
  without_gil(problem.traffic(), [&] { slices.run(problem, data); });
}

void copy_any(py::handle source, py::handle target, const Treatment& treatment) {
  if (PyList_Check(source.ptr())) {
    copy_list(py::reinterpret_borrow<py::list>(source), as_array(target), copy::kSource, treatment);
  } else if (PyList_Check(target.ptr())) {
    copy_list(py::reinterpret_borrow<py::list>(target), as_array(source), copy::kTarget, treatment);
  } else {
    copy_array(as_array(source), as_array(target), treatment);
  }
}

// Between operands of one dtype. Returns the target, which is a new array if it was None.
py::object copy_alike(py::handle source, py::object target) {
  if (target.is_none()) target = allocate(as_array(source).dtype(), shape_of(as_array(source)));
  if (!PyList_Check(source.ptr()) && holds_references(as_array(source))) {
    load_numpy_api();
    auto* from = reinterpret_cast<PyArrayObject*>(source.ptr());
    auto* to = reinterpret_cast<PyArrayObject*>(as_array(target).ptr());
    if (outlasting_exit([=] { return PyArray_CopyInto(to, from); })) throw py::error_already_set();
  } else {
    copy_any(source, target, {});
  }
  return target;
}

std::string explain(const py::array& source, const py::object& target) {
  require(source.nbytes() < copy::kListed, "x must fit in memory, got a larger broadcast view");
  copy::Problem problem(source.itemsize());
  Index packed = source.itemsize();
  for (Index i = source.ndim(); i--; packed *= source.shape(i)) {
    problem.axes.add(source.shape(i), source.strides(i),
                     target.is_none() ? packed : as_array(target).strides(i));
  }
  return copy::explain(problem);
}

}  // namespace

void bind_copy(py::module_& module) {
  py::class_<Conversion>(module, "Conversion", py::is_final()).def(py::init(&make_conversion));
  module.def("copy", copy_alike);
  module.def("convert", [](py::handle source, py::handle target, const Conversion& conversion,
                           Index axis) { copy_any(source, target, {&conversion, axis}); });
  module.def("explain", explain);
}

}  // namespace restride::bindings
