package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.RandomDrop;
import dev.hadron.internal.ops.pointwise.Activations;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.random.Distribution;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;

/** The dense layer, dropout and the activations. */
public final class LayerOperators {
  private LayerOperators() {}

  public static void declare(Family family) {
    family
        .define("FullyConnected", "data", "weight", "bias?")
        .integer("num_hidden")
        .flags("no_bias")
        .flag("flatten", true)
        .as(LayerOperators::dense);
    family
        .define("Dropout", "data")
        .float32("p", 0.5)
        .choice("mode", "training", "always")
        .ints("axes")
        .ignoring("cudnn_off")
        .as(LayerOperators::dropout);
    family
        .define("Activation", "data")
        .choice("act_type", "relu", "sigmoid", "softrelu", "softsign", "tanh")
        .required()
        .as(
            call ->
                call.likeData(
                    Formula.valueOf(call.choice("act_type").toUpperCase(Locale.ROOT))
                        .of(call.data())));
    family
        .define("LeakyReLU", "data", "gamma?")
        .choice("act_type", "leaky", "prelu", "rrelu", "elu", "selu", "gelu")
        .float32("slope", 0.25)
        .float32("lower_bound", 0.125)
        .float32("upper_bound", 0.334)
        .as(LayerOperators::leaky);
    softmax(family, "softmax", (x, axis) -> x.softmax(axis), 1);
    softmax(family, "log_softmax", (x, axis) -> x.logSoftmax(axis), 1);
    softmax(family, "softmin", (x, axis) -> x.softmax(axis), -1);
    family
        .define("SoftmaxActivation", "data")
        .choice("mode", "instance", "channel")
        .as(
            call ->
                call.is("mode", "channel")
                    ? call.data().softmax(1)
                    : softmaxOfEachSample(call.data()));
  }

  static NDArray softmaxOfEachSample(NDArray x) {
    requireRankAtLeast("the data", x, 1);
    return Views.reshape(Views.merge(x, 1, x.shape().rank()).softmax(1), x.shape());
  }

  private static NDArray dense(Invocation call) {
    List<NDArray> inputs = call.inputs(call.flag("no_bias") ? 2 : 3);
    require(
        inputs.get(1).shape().get(0) == call.integer("num_hidden"),
        "the weight must have num_hidden rows");
    // Old files hold the bias as a column.
    List<NDArray> operands =
        inputs.size() == 2
            ? inputs
            : List.of(inputs.get(0), inputs.get(1), inputs.get(2).flatten());
    return Ops.applyAll(new FullyConnected(call.flag("flatten")), operands).getFirst();
  }

  private static NDArray dropout(Invocation call) {
    var drop = new RandomDrop(call.number("p"), call.axes("axes"));
    return drop.rate() > 0 && (call.is("mode", "always") || Modes.current().isTraining())
        ? drop.draw(call.data())
        : call.data();
  }

  private static NDArray leaky(Invocation call) {
    NDArray x = call.inputs(call.is("act_type", "prelu") ? 2 : 1).getFirst();
    requireFloating("the data", x);
    return switch (call.choice("act_type")) {
      case "prelu" -> Activations.leakyRelu(x, slopes(x, call.input(1)));
      case "rrelu" -> randomLeaky(x, call.number("lower_bound"), call.number("upper_bound"));
      case "elu" -> Activations.elu(x, call.number("slope"));
      case "selu" -> Activations.selu(x);
      case "gelu" -> Formula.GELU.of(x);
      default -> Activations.leakyRelu(x, call.number("slope"));
    };
  }

  /** A vector has one slope for each channel. */
  private static NDArray slopes(NDArray x, NDArray gamma) {
    int rank = x.shape().rank();
    NDArray slopes = gamma.shape().rank() == 1 && rank > 1 ? Views.onAxis(gamma, 1, rank) : gamma;
    Shapes.requireBroadcastable("gamma", slopes.shape(), x.shape());
    return slopes;
  }

  private static NDArray randomLeaky(NDArray x, double low, double high) {
    return Modes.current().isTraining()
        ? Activations.leakyRelu(x, Distribution.UNIFORM.draw(Handles.type(x), low, high))
        : Activations.leakyRelu(x, (low + high) / 2);
  }

  private static void softmax(
      Family family, String name, BiFunction<NDArray, Integer, NDArray> function, int sign) {
    family
        .define(name, "data", "length?")
        .integer("axis", -1)
        .float64("temperature")
        .optional()
        .dtype(DType.FLOAT32)
        .optional()
        .flags("use_length")
        .orNone()
        .as(
            call -> {
              requireFloating("the data", call.inputs(call.flag("use_length") ? 2 : 1).getFirst());
              int axis = call.axis("axis");
              DType dtype = call.dtype("dtype", call.data().dtype());
              NDArray x =
                  Casts.widen(
                      Casts.ifNeeded(call.data(), Promotion.of(dtype, call.data().dtype())));
              double divisor = sign * (call.has("temperature") ? call.number("temperature") : 1);
              NDArray scores = divisor == 1 ? x : x.div(divisor);
              if (!call.flag("use_length")) {
                return Casts.ifNeeded(function.apply(scores, axis), dtype);
              }
              NDArray isWithin = withinLength(call, axis);
              // Finite, so that a row of length 0 does not become NaN.
              double lowest = x.dtype() == DType.FLOAT64 ? -Double.MAX_VALUE : -Float.MAX_VALUE;
              return Casts.ifNeeded(
                  Elements.keep(
                      function.apply(Elements.keep(scores, isWithin, lowest), axis), isWithin, 0),
                  dtype);
            });
  }

  private static NDArray withinLength(Invocation call, int axis) {
    Shape rows = Shapes.without(call.shape(), List.of(axis));
    requireShape("the length", call.input(1), rows.rank() == 0 ? Shape.of(1) : rows);
    return Views.onAxis(NDArray.arange(call.shape().get(axis)), axis, call.shape().rank())
        .lt(Positions.truncated(Views.reshape(call.input(1), Shapes.with(call.shape(), axis, 1))));
  }
}
