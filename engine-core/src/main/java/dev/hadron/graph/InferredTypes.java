package dev.hadron.graph;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Declared;
import dev.hadron.internal.symbol.Inference;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What {@link Symbol#infer} found. A name is that of a variable, an output or an internal value.
 */
public final class InferredTypes {
  private final Dag dag;
  private final Inference inference;

  InferredTypes(Dag dag, Inference inference) {
    this.dag = dag;
    this.inference = inference;
  }

  /** Returns a value's shape, if that follows from what was given. */
  public Optional<Shape> shape(String name) {
    return inference.type(dag.find(name)).map(TensorType::shape);
  }

  /**
   * Returns a value's dtype, if that follows from what was given. An operator's is known with its
   * shape.
   */
  public Optional<DType> dtype(String name) {
    Port port = dag.find(name);
    return inference
        .type(port)
        .map(TensorType::dtype)
        .or(() -> port.vertex().isVariable() ? Declared.dtype(port.vertex()) : Optional.empty());
  }

  /** Returns the variables and outputs whose shapes are not known. */
  public List<String> unknown() {
    return names().filter(name -> shape(name).isEmpty()).toList();
  }

  private Stream<String> names() {
    return Stream.concat(dag.variables().keySet().stream(), dag.outputNames().stream()).distinct();
  }

  /** Returns a line for each variable and output. */
  @Override
  public String toString() {
    return names()
        .map(
            name ->
                name + ": " + inference.type(dag.find(name)).map(TensorType::toString).orElse("?"))
        .collect(Collectors.joining("\n"));
  }
}
