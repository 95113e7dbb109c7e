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
  /** Tried for a size that nothing declares. It is that of ImageNet's models. */
  private static final long USUAL_SIZE = 224;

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
                    variable.name(), dtype(variable), shape(variable).map(PartialShape::sizes)))
        .toList();
  }

  private Stream<Vertex> variables() {
    return model.inputs().stream().flatMap(name -> Stream.ofNullable(dag.variables().get(name)));
  }

  private Optional<DType> dtype(Vertex variable) {
    return Declared.dtype(variable)
        .or(
            () ->
                firstLayer(variable)
                    .filter(_ -> layerShape(variable).isPresent())
                    .flatMap(this::weight)
                    .map(TensorType::dtype));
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
        Stream.of(trial(1, 1), trial(2, 1), trial(2, 2), trial(2, 0.5))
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
                  types.stream().map(TensorType::dtype).findFirst(),
                  types.isEmpty() ? Optional.empty() : Optional.of(common(types)));
            })
        .toList();
  }

  /**
   * Infers with each input's first free axis scaled by one factor, and its other free axes by
   * another.
   */
  private Inference trial(double batchScale, double otherScale) {
    var types = new HashMap<>(parameters);
    variables()
        .forEach(
            variable ->
                shape(variable)
                    .ifPresent(
                        shape ->
                            types.put(
                                variable.name(),
                                new TensorType(
                                    dtype(variable).orElse(DType.FLOAT32),
                                    scaled(
                                        shape,
                                        Declared.type(variable)
                                            .map(TensorType::shape)
                                            .orElseGet(() -> shape.filledWith(USUAL_SIZE)),
                                        batchScale,
                                        otherScale)))));
    return new Inference(dag, types);
  }

  private static Shape scaled(
      PartialShape shape, Shape example, double batchScale, double otherScale) {
    long[] sizes = example.toArray();
    int batch = shape.sizes().indexOf(ArraySpec.ANY);
    for (int axis = 0; axis < sizes.length; axis++) {
      if (shape.sizes().get(axis) == ArraySpec.ANY) {
        sizes[axis] =
            (long) Math.ceil((double) sizes[axis] * (axis == batch ? batchScale : otherScale));
      }
    }
    return Shape.of(sizes);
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
