// Masks and data for the select engine, and the results that it fills.
#include <optional>
#include <vector>

#include "bindings/bindings.h"
#include "select/predicate.h"
#include "select/selection.h"

namespace restride::bindings {
namespace {

struct Test {
  Range range;
  bool swap;
};

Test integer_range(Index width, bool swap, Word low, Word high, bool invert) {
  require(width == 1 || width == 2 || width == 4 || width == 8, "no such integer");
  return {{width, false, invert, low, high}, swap};
}

Test real(std::string_view scalar, bool swap, std::string_view name, double bound, double centre,
          double eps) {
  const auto relation =
      select::Relation(position_of(name, {"eq", "neq", "lt", "leq", "gt", "geq"}));
  return {select::range_for(scalar_named(scalar), relation, bound, centre, eps), swap};
}

// Another thread may reshape an array once the GIL is released, so its axes are copied first.
class Snapshot {
 public:
  explicit Snapshot(const py::array& array)
      : view{data_of(array),
             array.itemsize(),
             {shape_, shape_of(array).size()},
             {strides_, shape_of(array).size()}} {
    std::ranges::copy(shape_of(array), shape_);
    std::ranges::copy(strides_of(array), strides_);
  }

  const select::View view;

 private:
  Index shape_[copy::Axes::kCapacity];
  Index strides_[copy::Axes::kCapacity];
};

// `test` is a Test of `mask`, or else the shape of the mask whose packed bits `mask` holds.
py::tuple take(py::handle data, const py::array& mask, py::handle test, std::size_t first,
               Index index_width) {
  std::optional<select::Selection> selection;
  const Snapshot masks(mask);
  std::span<const Index> covered = masks.view.shape;
  std::vector<Index> packed_shape;
  if (PyTuple_Check(test.ptr())) {
    Index size = 1;
    for (const py::handle extent : test) size *= packed_shape.emplace_back(extent.cast<Index>());
    require(mask.nbytes() * 8 == round_up(size, kWordBits), "the bits do not fit");
    covered = packed_shape;
    selection.emplace(data_of(mask), size);
  } else {
    const auto& [range, swap] = test.cast<const Test&>();
    require(range.width == mask.itemsize(), "the test does not fit");
    without_gil(mask.size() * range.width,
                [&, &range = range, swap = swap] { selection.emplace(masks.view, range, swap); });
  }
  Index kept = selection->kept(), bytes = 0;

  py::object values = py::none(), indices = py::none();
  const auto fill = [&bytes](py::object& result, py::array array) {
    bytes += array.nbytes();
    result = array;
    return static_cast<Byte*>(array.mutable_data());
  };
  require(index_width == 0 || index_width == 4 || index_width == 8, "no such index");
  Byte* index_bytes = nullptr;
  if (index_width) {
    const auto dtype =
        index_width == 4 ? py::dtype::of<std::int32_t>() : py::dtype::of<std::int64_t>();
    index_bytes = fill(indices, allocate(dtype, {&kept, 1}));
  }
  Byte* value_bytes = nullptr;
  std::optional<Snapshot> source;
  const std::size_t last = first + covered.size();
  if (!data.is_none()) {
    const auto array = data.cast<py::array>();
    const auto shape = source.emplace(array).view.shape;
    require(
        last <= shape.size() && std::ranges::equal(shape.subspan(first, covered.size()), covered),
        "shapes differ");
    Index result[copy::Axes::kCapacity];
    *std::copy_n(shape.begin(), first, result) = kept;
    const Index* end = std::copy(shape.begin() + last, shape.end(), result + first + 1);
    value_bytes = fill(values, allocate(array.dtype(), {result, std::size_t(end - result)}));
  }
  without_gil(2 * bytes, [&] {
    selection->take(source ? &source->view : nullptr, first, last, value_bytes, index_bytes,
                    index_width);
  });
  return py::make_tuple(values, indices);
}

}  // namespace

void bind_select(py::module_& module) {
  py::class_<Test>(module, "Test", py::is_final())
      .def_static("integer_range", integer_range)
      .def_static("real", real);
  module.def("select", take);
}

}  // namespace restride::bindings
