package dev.hadron.dnnl.internal.recipe;

import dev.hadron.Shape;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Shapes;
import java.util.Optional;

/** The data of an operator that works along one axis, as a matrix with that axis last. */
record Rows(long count, long length) {
  /** Less work is quicker in Java, on the caller's thread. */
  private static final long MIN_ELEMENTS = 1 << 12;

  /**
   * Gives nothing if the first input is small, its rows are single numbers, or the axis is not
   * last.
   */
  static Optional<Rows> of(Signature request, int axis) {
    Shape data = request.inputs().getFirst().shape();
    return data.size() >= MIN_ELEMENTS
            && data.get(axis) > 1
            && Shapes.part(data, axis + 1, data.rank()).size() == 1
        ? Optional.of(new Rows(data.size() / data.get(axis), data.get(axis)))
        : Optional.empty();
  }

  Shape shape() {
    return Shape.of(count, length);
  }
}
