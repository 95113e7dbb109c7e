package dev.hadron.internal.symbol;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.format.ParamsFormat;
import dev.hadron.internal.ir.PartialShape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.mxnet.schema.Attribute;
import dev.hadron.internal.mxnet.schema.Syntax;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a variable's annotations say of it. */
public final class Declared {
  private static final String SHAPE = "__shape__";
  private static final String DTYPE = "__dtype__";
  private static final String LEARNING_RATE = "__lr_mult__";
  private static final String DECAY = "__wd_mult__";

  /**
   * The axes that may differ from the declared shape. Where this is absent, all may, as in MXNet.
   */
  private static final String FREE_AXES = "__hadron_free_axes__";

  private static final String POSITION = "__hadron_position__";

  private Declared() {}

  /** Annotates a variable, whose sizes of 0 are unknown. */
  public static Map<String, String> variable(TensorType type) {
    return type.rank() == 0
        ? input(type, List.of())
        : Map.of(SHAPE, type.shape().toString(), DTYPE, code(type.dtype()));
  }

  /** Annotates an input of which only some axes may change. */
  public static Map<String, String> input(TensorType example, List<Integer> freeAxes) {
    return Map.of(
        SHAPE,
        example.shape().toString(),
        DTYPE,
        code(example.dtype()),
        FREE_AXES,
        Named.text(freeAxes));
  }

  public static Map<String, String> parameter(TensorType type, boolean isTrainable) {
    String rate = isTrainable ? "1.0" : "0.0";
    return Map.of(
        SHAPE,
        type.shape().toString(),
        DTYPE,
        code(type.dtype()),
        LEARNING_RATE,
        rate,
        DECAY,
        rate);
  }

  /** Returns a variable that is marked as the input at this position of a call. */
  public static Vertex asInput(Vertex variable, int position) {
    var annotations = new HashMap<>(variable.annotations());
    annotations.put(POSITION, Integer.toString(position));
    return Vertex.variable(variable.name(), annotations);
  }

  public static Optional<Integer> position(Vertex variable) {
    return read(variable, POSITION, Syntax.INT).map(Integer.class::cast);
  }

  private static String code(DType dtype) {
    return requireNonNull(ParamsFormat.DTYPE_CODES.get(dtype)).toString();
  }

  /** Throws if an annotation that matters cannot be read. */
  public static void check(Vertex variable) {
    shape(variable).ifPresent(shape -> shape.filledWith(1));
    required(variable);
    dtype(variable);
    position(variable);
    rateScale(variable);
    decayScale(variable);
  }

  public static Optional<PartialShape> shape(Vertex variable) {
    return sizes(variable, SHAPE)
        .filter(sizes -> !sizes.isEmpty() || variable.annotations().containsKey(FREE_AXES))
        .map(PartialShape::ofMxnet);
  }

  /** The shape that an input must have, if the graph only holds for some. */
  public static Optional<PartialShape> required(Vertex variable) {
    return sizes(variable, FREE_AXES)
        .flatMap(
            free ->
                shape(variable)
                    .map(PartialShape::sizes)
                    .map(
                        sizes ->
                            new PartialShape(
                                IntStream.range(0, sizes.size())
                                    .mapToObj(
                                        axis ->
                                            free.contains((long) axis)
                                                ? PartialShape.UNKNOWN
                                                : sizes.get(axis))
                                    .toList())));
  }

  public static Optional<DType> dtype(Vertex variable) {
    String text = variable.annotations().getOrDefault(DTYPE, "-1").strip();
    Optional<DType> dtype =
        Stream.of(DType.values())
            .filter(each -> text.equals(code(each)) || text.equals(each.toString()))
            .findFirst();
    require(
        dtype.isPresent() || text.equals("-1"),
        "%s must be the code of a dtype, but it is '%s'",
        DTYPE,
        text);
    return dtype;
  }

  /** The type that it has unless it is given another. */
  public static Optional<TensorType> type(Vertex variable) {
    return shape(variable)
        .flatMap(PartialShape::complete)
        .map(shape -> new TensorType(dtype(variable).orElse(DType.FLOAT32), shape));
  }

  /**
   * Returns the types of variables whose shapes or dtypes are given, completed by what they
   * declare.
   */
  public static Map<String, TensorType> types(
      Dag dag, Map<String, Shape> shapes, Map<String, DType> dtypes) {
    Set<String> names =
        Stream.concat(shapes.keySet().stream(), dtypes.keySet().stream())
            .collect(Collectors.toSet());
    Mismatches.refuse(
        "The graph has the inputs " + dag.variables(Role.DATA),
        Mismatches.ofNames("variable", List.of(), dag.variables().keySet(), names));
    var types = new HashMap<String, TensorType>();
    for (String name : names) {
      Vertex variable = requireNonNull(dag.variables().get(name));
      Shape shape =
          Optional.ofNullable(shapes.get(name))
              .or(() -> type(variable).map(TensorType::shape))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "'" + name + "' is given a dtype, so it needs a shape too"));
      types.put(
          name,
          new TensorType(dtypes.getOrDefault(name, dtype(variable).orElse(DType.FLOAT32)), shape));
    }
    return types;
  }

  /** Gluon marks each parameter so, wherever it is used. */
  static boolean isParameter(Vertex variable) {
    return variable.annotations().keySet().containsAll(List.of(SHAPE, LEARNING_RATE));
  }

  public static double rateScale(Vertex variable) {
    return scale(variable, LEARNING_RATE);
  }

  public static double decayScale(Vertex variable) {
    return scale(variable, DECAY);
  }

  private static double scale(Vertex variable, String key) {
    double scale = (Double) read(variable, key, Syntax.DOUBLE).orElse(1.0);
    require(
        scale >= 0 && Double.isFinite(scale),
        "%s must be finite and at least 0, but it is %s",
        key,
        scale);
    return scale;
  }

  private static Optional<List<Long>> sizes(Vertex variable, String key) {
    return read(variable, key, Syntax.LONGS)
        .map(sizes -> ((List<?>) sizes).stream().map(Long.class::cast).toList());
  }

  private static Optional<Object> read(Vertex variable, String key, Syntax syntax) {
    return new Attribute(key, syntax, Attribute.NONE, true).parse(variable.annotations().get(key));
  }
}
