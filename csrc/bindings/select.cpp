// Masks and data for the select engine, and the results that it fills.
#include <numeric>
#include <optional>

#include "bindings/numpy_api.h"
#include "select/predicate.h"
#include "select/selection.h"

namespace restride::bindings {
namespace {

// Not None, which is data like any other object.
py::handle no_data;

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

// tuple.__new__(kind, (first, second)), which skips the Python constructor of a named tuple.
py::object pair_of_class(py::handle kind, py::handle first, py::handle second) {
  return owned(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(kind.ptr()),
                                   py::make_tuple(py::make_tuple(first, second)).ptr(), nullptr));
}

// `test` is a Test of `mask`, or else the shape of the mask whose packed bits `mask` holds. Returns
// the values, unless `data` is NO_DATA, and the indices, unless their width is 0, as a tuple of
// class `kind`. Returns None if `data` is not a plain array that the mask covers from axis `axis`
// on.
py::object take(py::handle data, const py::array& mask, py::handle test, py::handle axis,
                Index index_width, const py::type& kind) {
  require(PyType_HasFeature(reinterpret_cast<PyTypeObject*>(kind.ptr()), Py_TPFLAGS_TUPLE_SUBCLASS),
          "expected a class of tuples");
  const Snapshot masks(mask);
  const bool packed = PyTuple_Check(test.ptr());
  const Extents packed_shape = packed ? Extents(test) : Extents();
  const std::span<const Index> covered = packed ? std::span(packed_shape) : masks.view.shape;

  std::optional<Snapshot> source;
  py::dtype dtype;
  std::size_t first = 0;
  if (!data.is(no_data)) {
    if (!is_plain_array(data) || !PyLong_CheckExact(axis.ptr())) {
      return py::none();
    }
    const auto array = py::reinterpret_borrow<py::array>(data);
    const auto shape = source.emplace(array).view.shape;
    int overflows;
    const long given = PyLong_AsLongAndOverflow(axis.ptr(), &overflows);
    first = given < 0 ? given + shape.size() : given;
    if (overflows || holds_references(array) || first > shape.size() ||
        covered.size() > shape.size() - first ||
        !same_shape(shape.subspan(first, covered.size()), covered)) {
      return py::none();
    }
    dtype = array.dtype();
  }

  std::optional<select::Selection> selection;
  if (packed) {
    const Index size = std::accumulate(covered.begin(), covered.end(), Index(1), std::multiplies());
    require(mask.nbytes() * 8 == round_up(size, kWordBits), "the bits do not fit");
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
    return writeable_data(array);
  };
  require(index_width == 0 || index_width == 4 || index_width == 8, "no such index");
  Byte* index_bytes = nullptr;
  if (index_width) {
    const auto integer =
        index_width == 4 ? py::dtype::of<std::int32_t>() : py::dtype::of<std::int64_t>();
    index_bytes = fill(indices, allocate(integer, {&kept, 1}));
  }
  Byte* value_bytes = nullptr;
  const std::size_t last = first + covered.size();
  if (source) {
    const auto shape = source->view.shape;
    Extents result;
    for (const Index extent : shape.first(first)) result.add(extent);
    result.add(kept);
    for (const Index extent : shape.subspan(last)) result.add(extent);
    value_bytes = fill(values, allocate(dtype, result));
  }
  without_gil(2 * bytes, [&] {
    selection->take(source ? &source->view : nullptr, first, last, value_bytes, index_bytes,
                    index_width);
  });
  return pair_of_class(kind, values, indices);
}

}  // namespace

void bind_select(py::module_& module) {
  py::class_<Test>(module, "Test", py::is_final())
      .def_static("integer_range", integer_range)
      .def_static("real", real);
  no_data = py::module_::import("builtins").attr("object")().release();
  module.attr("NO_DATA") = no_data;
  module.def("select", take);
}

}  // namespace restride::bindings
