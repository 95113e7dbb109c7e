package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Literal;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.symbolic.Constant;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Named;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds vertices to one graph. A size that differs between the traces is taken from a value that has
 * it.
 */
final class Sketch {
  private static final Map<String, String> ARITHMETIC =
      Map.of("plus", "add", "minus", "sub", "mul", "mul", "div", "div");

  private record Source(Port port, int axis) {}

  private final Extent one;
  private final Map<Extent, Source> sources = new HashMap<>();

  Sketch(int traces) {
    one = new Extent(Collections.nCopies(traces, 1L));
  }

  Extent fixed(long size) {
    return one.combine(one, (_, _) -> size);
  }

  /** Offers a value's sizes to the vertices that follow. */
  void note(Term term) {
    IntStream.range(0, term.rank())
        .forEach(
            axis -> sources.putIfAbsent(term.shape().get(axis), new Source(term.port(), axis)));
  }

  boolean canFollow(Extent size) {
    return !size.isFixed() && sources.containsKey(size);
  }

  static Port call(String operator, Map<String, ?> attributes, Port... inputs) {
    return callAll(operator, attributes, List.of(inputs)).getFirst();
  }

  static List<Port> callAll(String operator, Map<String, ?> attributes, List<Port> inputs) {
    var operation =
        new Named(
            operator,
            attributes.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, each -> Named.text(each.getValue()))));
    return Vertex.call("", operation, inputs, operation.outputCount().orElseThrow(), Map.of())
        .outputs();
  }

  /** Returns a value of the graph, in the dtype that carries it. */
  Term enter(Port port, DType dtype, List<Extent> shape) {
    return new Term(
        dtype == DType.BOOL ? call("Cast", Map.of("dtype", Term.carrier(dtype)), port) : port,
        dtype,
        shape);
  }

  /** Returns a value in its true dtype. */
  Port leave(Term term, DType dtype) {
    return dtype == DType.BOOL ? call("Cast", Map.of("dtype", dtype), term.port()) : term.port();
  }

  /** MXNet reads no infinity or NaN, but computes them. */
  Term number(double value, DType dtype) {
    if (!Double.isFinite(value)) {
      return binary(
          "div", number(Double.isNaN(value) ? 0 : Math.signum(value), dtype), number(0, dtype));
    }
    return new Term(
        call("_full", Map.of("shape", List.of(1), "value", value, "dtype", Term.carrier(dtype))),
        Term.carrier(dtype),
        List.of(),
        value);
  }

  /** MXNet reads numbers as float64, which does not hold every int64. */
  Term exactly(long value) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value);
    return new Term(
        Vertex.call(
                "",
                new Constant(new Literal(new TensorType(DType.INT64, Shape.of(1)), bytes)),
                List.of(),
                1,
                Map.of())
            .output(0),
        DType.INT64,
        List.of());
  }

  /** Returns a number that may differ between the traces as a size does. */
  Term number(List<Double> values, DType dtype) {
    var size = new Extent(values.stream().map(Double::longValue).toList());
    if (!canFollow(size) || values.stream().anyMatch(value -> value % 1 != 0)) {
      return number(values.getFirst(), dtype);
    }
    return new Term(
        call("sum", Map.of(), expand(number(1, dtype), List.of(size)).port()), dtype, List.of());
  }

  Term cast(Term x, DType dtype) {
    if (dtype == DType.BOOL) {
      return cast(binary("not_equal", x, number(0, x.dtype())), Term.carrier(dtype));
    }
    if (x.dtype() == dtype) {
      return x;
    }
    Double number = x.number();
    return number != null
            && (dtype.isFloating()
                || (number % 1 == 0 && Promotion.holds(dtype, number.longValue())))
        ? number(number, dtype)
        : new Term(call("Cast", Map.of("dtype", dtype), x.port()), dtype, x.shape());
  }

  Term unary(String operator, Term x) {
    return x.at(call(operator, Map.of(), x.port()));
  }

  /** Calls a function of two operands of one dtype, named as in {@code _plus_scalar}. */
  Term binary(String function, Term a, Term b) {
    Double number = b.number();
    if (number != null) {
      return a.at(call("_" + function + "_scalar", Map.of("scalar", number), a.port()));
    }
    String operator =
        (ARITHMETIC.containsKey(function) && a.shape().equals(b.shape())
                ? "elemwise_"
                : "broadcast_")
            + ARITHMETIC.getOrDefault(function, function);
    return new Term(
        call(operator, Map.of(), a.port(), b.port()),
        a.dtype(),
        Extent.broadcast(a.shape(), b.shape()));
  }

  Term select(Term condition, Term a, Term b) {
    List<Extent> shape =
        Extent.broadcast(condition.shape(), Extent.broadcast(a.shape(), b.shape()));
    return new Term(
        call(
            "where",
            Map.of(),
            Stream.of(condition, a, b)
                .map(each -> expand(each, shape).port())
                .toArray(Port[]::new)),
        a.dtype(),
        shape);
  }

  Term expand(Term x, List<Extent> shape) {
    Port port = x.port();
    for (int rank = Math.max(1, x.rank()); rank < shape.size(); rank++) {
      port = call("expand_dims", Map.of("axis", 0), port);
    }
    int added = shape.size() - x.rank();
    for (int axis = 0; axis < shape.size(); axis++) {
      Extent size = shape.get(axis);
      if (!size.equals(axis < added ? one : x.shape().get(axis - added))) {
        Source source = canFollow(size) ? sources.get(size) : null;
        port =
            source == null
                ? call(
                    "broadcast_to", Map.of("shape", only(axis, size.value(), shape.size())), port)
                : call(
                    "broadcast_like",
                    Map.of("lhs_axes", List.of(axis), "rhs_axes", List.of(source.axis)),
                    port,
                    source.port);
      }
    }
    return port.equals(x.port()) && added == 0 ? x : new Term(port, x.dtype(), shape);
  }

  /** MXNet's 0 keeps an axis. */
  private static List<Long> only(int axis, long size, int rank) {
    return IntStream.range(0, rank).mapToObj(each -> each == axis ? size : 0).toList();
  }

  /** An array that is there for its shape. */
  Port template(List<Extent> shape, DType dtype) {
    return expand(number(0, dtype), shape).port();
  }

  Term range(Extent length) {
    return new Term(
        canFollow(length)
            ? call("_contrib_arange_like", Map.of(), template(List.of(length), DType.INT64))
            : call("_arange", Map.of("start", 0, "stop", length.value(), "dtype", DType.INT64)),
        DType.INT64,
        List.of(length));
  }

  /** In MXNet's codes, 0 keeps an axis and -1 is the rest. */
  Term reshape(Term x, List<Extent> shape) {
    List<Extent> from = x.shape().isEmpty() ? List.of(one) : x.shape();
    List<Extent> to = shape.isEmpty() ? List.of(one) : shape;
    List<Long> codes =
        IntStream.range(0, to.size())
            .mapToObj(
                axis ->
                    axis < from.size() && to.get(axis).equals(from.get(axis))
                        ? 0
                        : to.get(axis).isFixed() ? to.get(axis).value() : -1)
            .toList();
    Port port;
    if (from.equals(to)) {
      port = x.port();
    } else if (to.size() == 2 && codes.getFirst() == 0) {
      port = call("Flatten", Map.of(), x.port());
    } else if (Collections.frequency(codes, -1L) <= 1) {
      port = call("Reshape", Map.of("shape", codes), x.port());
    } else {
      port = call("reshape_like", Map.of(), x.port(), template(to, x.dtype()));
    }
    return new Term(port, x.dtype(), shape);
  }
}
