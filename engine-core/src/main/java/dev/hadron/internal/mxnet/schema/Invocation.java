package dev.hadron.internal.mxnet.schema;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.array.Casts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The inputs and the parsed attributes of one call, as an adapter sees them. */
public final class Invocation {
  private final Map<String, Object> values;
  private final List<NDArray> inputs;
  private final List<NDArray> scalars;

  Invocation(Map<String, Object> values, List<NDArray> inputs, List<NDArray> scalars) {
    this.values = values;
    this.inputs = inputs;
    this.scalars = scalars;
  }

  /** Returns parsed attributes alone, for questions that a graph asks before any call. */
  public static Invocation withoutInputs(Map<String, Object> values) {
    return new Invocation(values, List.of(), List.of());
  }

  public List<NDArray> inputs() {
    return inputs;
  }

  /** The inputs, of which the attributes call for exactly this many. */
  public List<NDArray> inputs(long count) {
    require(
        inputs.size() == count,
        "with these attributes it takes %d %s, but has %d",
        count,
        count == 1 ? "input" : "inputs",
        inputs.size());
    return inputs;
  }

  public List<NDArray> inputsOfOneDtype() {
    require(
        inputs.stream().map(NDArray::dtype).distinct().count() <= 1,
        "the inputs must have one dtype");
    return inputs;
  }

  public NDArray input(int position) {
    return inputs.get(position);
  }

  /** The first input. */
  public NDArray data() {
    return inputs.getFirst();
  }

  /** The first input's shape. */
  public Shape shape() {
    return data().shape();
  }

  /** Converts a result to the first input's dtype, as nearly all of MXNet's operators do. */
  public NDArray likeData(NDArray result) {
    return Casts.ifNeeded(result, data().dtype());
  }

  /** Whether an attribute is there, and is not None. */
  public boolean has(String name) {
    return values.containsKey(name);
  }

  public int integer(String name) {
    return (Integer) value(name);
  }

  public int positive(String name) {
    require(integer(name) > 0, "%s must be positive, but it is %d", name, integer(name));
    return integer(name);
  }

  /** An axis of the first input, counted from the start. */
  public int axis(String name) {
    return Shapes.axis("attribute " + name, shape(), integer(name));
  }

  public long longInteger(String name) {
    return (Long) value(name);
  }

  public double number(String name) {
    return (Double) value(name);
  }

  public boolean flag(String name) {
    return has(name) && (Boolean) value(name);
  }

  public String choice(String name) {
    return (String) value(name);
  }

  public boolean is(String name, String choice) {
    return choice.equals(values.get(name));
  }

  public DType dtype(String name, DType ifNone) {
    return has(name) ? (DType) value(name) : ifNone;
  }

  /** The attribute {@code dtype}, or float32 for None. */
  public DType dtype() {
    return dtype("dtype", DType.FLOAT32);
  }

  /** A tuple, which is empty for None. */
  public List<Integer> ints(String name) {
    return tuple(name, Integer.class);
  }

  /** A tuple of exactly this many integers. */
  public List<Integer> ints(String name, int count) {
    return requireCount(name, ints(name), count);
  }

  /** Distinct axes of the first input, counted from the start. */
  public List<Integer> axes(String name) {
    return Shapes.axes(
        "attribute " + name, shape(), ints(name).stream().mapToInt(Integer::intValue).toArray());
  }

  public List<Long> sizes(String name) {
    return tuple(name, Long.class);
  }

  public Shape shape(String name) {
    return Shapes.of(sizes(name));
  }

  public List<Double> numbers(String name) {
    return tuple(name, Double.class);
  }

  public List<Double> numbers(String name, int count) {
    return requireCount(name, numbers(name), count);
  }

  /** One entry of a tuple of bounds, or null if that is None or left out. */
  public @Nullable Long bound(String name, int position) {
    List<Object> bounds = tuple(name, Object.class);
    return position < bounds.size()
        ? (Long) ((Optional<?>) bounds.get(position)).orElse(null)
        : null;
  }

  public int length(String name) {
    return tuple(name, Object.class).size();
  }

  /** A varying attribute, as float64 scalars. */
  public List<NDArray> operands(String name) {
    var place = (Adapter.Operands) value(name);
    return scalars.subList(place.first(), place.first() + place.count());
  }

  public NDArray operand(String name) {
    return operands(name).getFirst();
  }

  private static <T> List<T> requireCount(String name, List<T> tuple, int count) {
    require(tuple.size() == count, "%s must have %d entries, but it is %s", name, count, tuple);
    return tuple;
  }

  private <T> List<T> tuple(String name, Class<T> item) {
    return has(name) ? ((List<?>) value(name)).stream().map(item::cast).toList() : List.of();
  }

  private Object value(String name) {
    Object value = values.get(name);
    if (value == null) {
      throw new IllegalArgumentException("with these attributes, " + name + " is required");
    }
    return value;
  }
}
