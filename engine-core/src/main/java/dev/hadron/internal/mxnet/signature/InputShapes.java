package dev.hadron.internal.mxnet.signature;

import dev.hadron.Shape;
import dev.hadron.internal.ir.PartialShape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.mxnet.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The shapes that layers expect of their other inputs, from their attributes and what is known of
 * the data.
 */
public final class InputShapes {
  private static final long UNKNOWN = PartialShape.UNKNOWN;

  private final String operator;
  private final Invocation call;
  private final @Nullable Shape data;

  private InputShapes(String operator, Invocation call, @Nullable Shape data) {
    this.operator = operator;
    this.call = call;
    this.data = data;
  }

  /** Returns what is expected of the input of this name, if anything is. */
  public static Optional<PartialShape> expected(
      Schema schema, Invocation attributes, String slot, @Nullable Shape data) {
    return Optional.ofNullable(new InputShapes(schema.name(), attributes, data).of(slot));
  }

  /** Returns what a dense or convolutional layer's weight tells of its data. */
  public static Optional<PartialShape> ofData(Schema schema, Invocation call, Shape weight) {
    if (schema.name().equals("FullyConnected") && call.flag("flatten") && weight.rank() == 2) {
      return Optional.of(PartialShape.of(UNKNOWN, weight.get(1)));
    }
    if (!schema.name().matches("Convolution|Deconvolution")
        || weight.rank() < 3
        || (call.has("layout") && call.choice("layout").endsWith("C"))) {
      return Optional.empty();
    }
    var sizes = new ArrayList<>(Collections.nCopies(weight.rank(), UNKNOWN));
    sizes.set(
        1,
        schema.name().equals("Convolution")
            ? weight.get(1) * call.integer("num_group")
            : weight.get(0));
    return Optional.of(new PartialShape(sizes));
  }

  /** Whether all of an operator's inputs have one shape, so that any of them tells the others'. */
  public static boolean areAlike(Schema schema) {
    return schema.name().startsWith("elemwise_")
        || schema.name().equals("add_n")
        || (schema.name().matches("_[a-z_]+")
            && schema.inputs().equals(List.of("lhs", "rhs"))
            && schema.attributes().isEmpty());
  }

  private @Nullable PartialShape of(String slot) {
    return switch (slot) {
      case "weight" -> weight();
      case "bias" ->
          PartialShape.of(call.integer(call.has("num_hidden") ? "num_hidden" : "num_filter"));
      case "gamma", "beta", "moving_mean", "moving_var" ->
          operator.equals("LeakyReLU") && data == null ? null : PartialShape.of(channels());
      case "moving_avg" -> PartialShape.of(sizeFrom(1));
      case "parameters" -> PartialShape.of(recurrentParameters());
      case "state" -> PartialShape.of(recurrentUnits(), size(1), recurrentOutputs());
      case "state_cell" -> PartialShape.of(recurrentUnits(), size(1), call.integer("state_size"));
      case "sequence_length" ->
          PartialShape.of(size(call.has("axis") && call.integer("axis") == 1 ? 0 : 1));
      case "label" -> data == null ? null : label(data);
      default -> null;
    };
  }

  private @Nullable PartialShape weight() {
    if (call.has("kernel")) {
      return filters();
    }
    return switch (operator) {
      case "FullyConnected" ->
          PartialShape.of(
              call.integer("num_hidden"), call.flag("flatten") ? sizeFrom(1) : size(-1));
      case "Embedding" ->
          PartialShape.of(call.longInteger("input_dim"), call.longInteger("output_dim"));
      case "UpSampling" -> {
        long side = 2L * call.integer("scale") - call.integer("scale") % 2;
        yield PartialShape.of(size(1), 1, side, side);
      }
      default -> null;
    };
  }

  private PartialShape filters() {
    boolean isChannelsLast = call.has("layout") && call.choice("layout").endsWith("C");
    long channels = size(isChannelsLast ? -1 : 1);
    long groups = call.positive("num_group");
    long filters = call.integer("num_filter");
    boolean isTransposed = operator.equals("Deconvolution");
    var sizes = new ArrayList<>(List.of(isTransposed ? channels : filters));
    call.ints("kernel").forEach(side -> sizes.add((long) side));
    sizes.add(
        isChannelsLast ? sizes.size() : 1,
        Math.floorDiv(isTransposed ? filters : channels, groups));
    return PartialShape.ofMxnet(sizes);
  }

  private long channels() {
    if (call.has("num_groups")) {
      return call.integer("num_groups");
    }
    return size(call.has("axis") ? call.integer("axis") : data != null && data.rank() == 1 ? 0 : 1);
  }

  private long recurrentUnits() {
    return call.integer("num_layers") * directions();
  }

  private long directions() {
    return call.flag("bidirectional") ? 2 : 1;
  }

  private long recurrentOutputs() {
    return call.integer(call.has("projection_size") ? "projection_size" : "state_size");
  }

  private long recurrentParameters() {
    if (size(2) == UNKNOWN) {
      return UNKNOWN;
    }
    long state = call.integer("state_size");
    long rows = state * (call.is("mode", "lstm") ? 4 : call.is("mode", "gru") ? 3 : 1);
    long features =
        directions() * size(2)
            + (recurrentUnits() - directions()) * directions() * recurrentOutputs();
    long projection = call.has("projection_size") ? recurrentOutputs() * state : 0;
    return rows * features + recurrentUnits() * (rows * (recurrentOutputs() + 2) + projection);
  }

  private @Nullable PartialShape label(Shape scores) {
    if (operator.endsWith("RegressionOutput")) {
      return scores.rank() == 2 && scores.get(1) == 1
          ? PartialShape.of(scores.get(0))
          : PartialShape.of(scores.toArray());
    }
    if (scores.rank() < 2 || operator.equals("CTCLoss")) {
      return null;
    }
    return call.flag("multi_output")
        ? PartialShape.of(scores.get(0), sizeFrom(2))
        : PartialShape.of(Shapes.part(scores, 0, scores.rank() - 1).toArray());
  }

  private long size(int axis) {
    return data == null || axis >= data.rank() || axis < -data.rank() ? UNKNOWN : data.get(axis);
  }

  private long sizeFrom(int axis) {
    return data == null || axis > data.rank()
        ? UNKNOWN
        : Shapes.part(data, axis, data.rank()).size();
  }
}
