package dev.hadron.internal.flow;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import java.util.Collections;
import java.util.List;

/**
 * Has no operands. Its first body gives a condition, which chooses between the second and the
 * third.
 */
public record Branch() implements Flow {
  @Override
  public String name() {
    return "cond";
  }

  @Override
  public int operandCount() {
    return 0;
  }

  @Override
  public List<List<TensorType>> argumentTypes(List<TensorType> operands) {
    return Collections.nCopies(3, List.of());
  }

  @Override
  public List<TensorType> resultTypes(
      List<TensorType> operands, List<List<TensorType>> bodyResults) {
    Conditions.check(name(), bodyResults.getFirst());
    require(
        bodyResults.get(1).equals(bodyResults.get(2)),
        "cond: in a graph, both branches must give the same shapes and dtypes, but they give %s and"
            + " %s",
        bodyResults.get(1),
        bodyResults.get(2));
    return bodyResults.get(1);
  }

  @Override
  public List<NDArray> run(List<Body> bodies, List<NDArray> operands) {
    return bodies
        .get(Conditions.holds(name(), bodies.getFirst(), operands) ? 1 : 2)
        .apply(operands)
        .stream()
        .map(NDArray::copy)
        .toList();
  }
}
