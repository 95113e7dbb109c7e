package dev.hadron.gluon;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.PartialShape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Declared;
import dev.hadron.internal.symbol.Evaluation;
import dev.hadron.internal.symbol.Inference;
import dev.hadron.internal.symbol.Named;
import dev.hadron.internal.symbol.model.Model;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes a model's inputs and outputs. */
final class ArraySpecs {
  private final Model model;
  private final Dag dag;
  private final Map<String, TensorType> parameters;

  ArraySpecs(Model model) {
    this.model = model;
    this.dag = model.dag();
    this.parameters = Evaluation.typesOf(model.parameters());
  }

  List<ArraySpec> inputs() {
    return variables()
        .map(
            variable ->
                new ArraySpec(
                    variable.name(),
                    dtype(variable),
                    shape(variable).map(PartialShape::sizes).orElse(List.of())))
        .toList();
  }

  private Stream<Vertex> variables() {
    return model.inputs().stream().flatMap(name -> Stream.ofNullable(dag.variables().get(name)));
  }

  DType dtype(Vertex variable) {
    return Declared.dtype(variable)
        .or(
            () ->
                firstLayer(variable)
                    .filter(_ -> layerShape(variable).isPresent())
                    .flatMap(this::weight)
                    .map(TensorType::dtype))
        .orElse(DType.FLOAT32);
  }

  /** MXNet's files seldom declare one, but the first layer's weight tells some of it. */
  private Optional<PartialShape> shape(Vertex variable) {
    return Declared.required(variable)
        .or(() -> Declared.shape(variable).map(ArraySpecs::withAnyBatch))
        .or(() -> layerShape(variable));
  }

  private static PartialShape withAnyBatch(PartialShape shape) {
    return new PartialShape(
        Stream.concat(Stream.of(ArraySpec.ANY), shape.sizes().stream().skip(1)).toList());
  }

  private Optional<Vertex> firstLayer(Vertex variable) {
    Set<Vertex> alike = new HashSet<>(Set.of(variable));
    for (Vertex vertex : dag.vertices()) {
      if (!vertex.inputs().isEmpty() && alike.contains(vertex.inputs().getFirst().vertex())) {
        if (!vertex.operation().name().matches("BatchNorm|_copy|identity|_\\w+_scalar")) {
          return Optional.of(vertex);
        }
        alike.add(vertex);
      }
    }
    return Optional.empty();
  }

  private Optional<TensorType> weight(Vertex layer) {
    return layer.inputs().stream()
        .skip(1)
        .limit(1)
        .flatMap(port -> Stream.ofNullable(parameters.get(port.name())))
        .findFirst();
  }

  private Optional<PartialShape> layerShape(Vertex variable) {
    return firstLayer(variable)
        .flatMap(
            layer ->
                weight(layer)
                    .flatMap(
                        weight ->
                            layer.operation() instanceof Named named
                                ? named.dataShape(weight.shape())
                                : Optional.empty()));
  }

  /** An output's axis is free if it changes with any of the inputs' free axes. */
  List<ArraySpec> outputs() {
    List<Inference> trials =
        Stream.of(List.of(1, 1), List.of(2, 1), List.of(2, 2))
            .map(scales -> trial(scales.getFirst(), scales.getLast()))
            .filter(trial -> trial.problems().isEmpty())
            .toList();
    return IntStream.range(0, dag.heads().size())
        .mapToObj(
            i -> {
              List<TensorType> types =
                  trials.stream()
                      .flatMap(trial -> trial.type(dag.heads().get(i)).stream())
                      .toList();
              return new ArraySpec(
                  dag.outputNames().get(i),
                  types.isEmpty() ? DType.FLOAT32 : types.getFirst().dtype(),
                  types.isEmpty() ? List.of() : common(types));
            })
        .toList();
  }

  /**
   * Infers for the declared shapes, with the first free axis and the others scaled. Without one,
   * only a free batch is tried.
   */
  private Inference trial(int batchScale, int otherScale) {
    var types = new HashMap<>(parameters);
    variables()
        .forEach(
            variable ->
                shape(variable)
                    .ifPresent(
                        shape -> {
                          int first = shape.sizes().indexOf(ArraySpec.ANY);
                          Declared.type(variable)
                              .map(TensorType::shape)
                              .or(
                                  () ->
                                      Collections.frequency(shape.sizes(), ArraySpec.ANY) == 1
                                          ? Optional.of(shape.filledWith(1))
                                          : Optional.empty())
                              .ifPresent(
                                  example ->
                                      types.put(
                                          variable.name(),
                                          new TensorType(
                                              dtype(variable),
                                              Shape.of(
                                                  IntStream.range(0, example.rank())
                                                      .mapToLong(
                                                          axis ->
                                                              example.get(axis)
                                                                  * (axis == first
                                                                      ? batchScale
                                                                      : shape.sizes().get(axis)
                                                                              == ArraySpec.ANY
                                                                          ? otherScale
                                                                          : 1))
                                                      .toArray()))));
                        }));
    return new Inference(dag, types);
  }

  private static List<Long> common(List<TensorType> types) {
    Shape first = types.getFirst().shape();
    return IntStream.range(0, first.rank())
        .mapToObj(
            axis ->
                types.stream()
                        .allMatch(
                            type ->
                                type.rank() == first.rank()
                                    && type.shape().get(axis) == first.get(axis))
                    ? first.get(axis)
                    : ArraySpec.ANY)
        .toList();
  }
}
