package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import java.util.List;

/** Checks the states that a caller gave. */
final class States {
  private States() {}

  /** Returns them, or zeros that suit the data if there are none. */
  static List<NDArray> orZeros(
      String owner, List<NDArray> given, List<Shape> shapes, NDArray data) {
    if (given.isEmpty()) {
      return shapes.stream()
          .map(shape -> NDArray.full(shape, 0, data.dtype(), data.context()))
          .toList();
    }
    List<Shape> actual = given.stream().map(NDArray::shape).toList();
    require(
        actual.equals(shapes),
        "%s: the states must have the shapes %s, but they have %s",
        owner,
        shapes,
        actual);
    return given;
  }
}
