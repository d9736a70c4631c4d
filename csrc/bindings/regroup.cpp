// Copies between two arrays whose axes are split into the same pieces, in another order. Making
// those views in NumPy would take longer than copying a small array.
#include "bindings/bindings.h"
#include "copy/copy.h"

namespace restride::bindings {
namespace {

// `array[box].reshape(pieces)`, where `box` is None or slices, and `pieces` only splits axes.
struct Split {
  Split(const py::array& array, py::handle box, py::handle lengths) : pieces(lengths) {
    require(box.is_none() || PyTuple_Check(box.ptr()), "expected a tuple");
    const Index sliced = box.is_none() ? 0 : PyTuple_GET_SIZE(box.ptr());
    std::size_t piece = pieces.size();
    for (Index axis = array.ndim(); axis--;) {
      Index start = 0, length = array.shape()[axis];
      if (axis < sliced) {
        PyObject* const slice = PyTuple_GET_ITEM(box.ptr(), axis);
        Index stop, step;
        require(PySlice_Check(slice) &&
                    PySlice_GetIndicesEx(slice, length, &start, &stop, &step, &length) == 0 &&
                    step == 1,
                "expected a slice without a step");
      }
      const Index stride = array.strides()[axis];
      offset += start * stride;
      Index covered = 1;
      for (; piece && covered < length && pieces[piece - 1] > 0; covered *= pieces[piece]) {
        strides[--piece] = covered * stride;
      }
      require(covered == length, "the pieces do not fit");
    }
    while (piece--) {
      require(pieces[piece] == 1, "the pieces do not fit");
      strides[piece] = array.nbytes();
    }
  }

  Extents pieces;
  Index strides[copy::Axes::kCapacity];
  Index offset = 0;
};

// `move` is a Move of _regroup.py.
void copy_pieces(const py::array& source, py::array& target, py::handle move, py::handle pad) {
  require(PyTuple_Check(move.ptr()) && PyTuple_GET_SIZE(move.ptr()) == 5, "expected a move");
  PyObject** const fields = PySequence_Fast_ITEMS(move.ptr());
  const Split read(source, fields[0], fields[1]), written(target, fields[3], fields[4]);
  const Extents order(fields[2]);
  require(order.size() == read.pieces.size() && order.size() == written.pieces.size(),
          "ranks differ");
  copy::Problem problem(source.itemsize());
  Word used = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto from = std::size_t(order[i]);
    require(from < order.size() && !(used >> from & 1), "expected a permutation");
    used |= Word(1) << from;
    const Index padding = written.pieces[i] - read.pieces[from];
    problem.axes.add({written.pieces[i], read.strides[from], written.strides[i], padding, false});
    if (padding == 0) continue;
    require(padding > 0 && as_array(pad).nbytes() >= source.itemsize(), "the pad does not fit");
    problem.pad = data_of(as_array(pad));
  }
  const copy::Operands operands = {data_of(source) + read.offset,
                                   writeable_data(target) + written.offset};
  without_gil(problem.traffic(), [&] { copy::run(problem, operands); });
}

// `into` is the target, or else the shape of a new one.
py::array regroup(const py::array& source, py::handle into, const py::tuple& moves,
                  py::handle pad) {
  py::array target =
      PyTuple_Check(into.ptr()) ? allocate(source.dtype(), Extents(into)) : as_array(into);
  require(target.itemsize() == source.itemsize(), "item sizes do not fit");
  for (const py::handle move : moves) copy_pieces(source, target, move, pad);
  return target;
}

}  // namespace

void bind_regroup(py::module_& module) { module.def("regroup", regroup); }

}  // namespace restride::bindings
