package dev.hadron.internal.mxnet.optimizer;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Updates of several weights at once, whose arrays follow each other weight by weight, and their
 * helpers.
 */
public final class MultiWeightOperators {
  /** The attributes that hold one value for each weight, by the name that a single update uses. */
  private static final Map<String, String> PLURALS =
      Map.of("lr", "lrs", "wd", "wds", "eta", "etas", "t", "step_count");

  /** Gives one weight's setting of some name. */
  @FunctionalInterface
  private interface Settings {
    NDArray of(String name, int weight);
  }

  private MultiWeightOperators() {}

  public static void declare(Family family) {
    for (String mp : List.of("", "mp_")) {
      sgd(family, mp, "sgd_update", 2, UpdateRules::sgd);
      sgd(family, mp, "sgd_mom_update", 3, UpdateRules::momentum);
      OptimizerOperators.betas(
              family
                  .define("_multi_" + mp + "adamw_update", "data...")
                  .floats("lrs")
                  .floats("wds")
                  .floats("etas"),
              1e-8)
          .float32("clip_gradient", -1)
          .integer("num_weights", 1)
          .varying("lrs", "wds", "etas")
          .asAll(
              call ->
                  steps(
                          call,
                          "num_weights",
                          mp,
                          4,
                          1,
                          (name, weight) ->
                              name.equals("rescale_grad")
                                  ? call.inputs().getLast().detach()
                                  : listed(call, name, weight))
                      .map(UpdateRules::adamW)
                      .toList());
      OptimizerOperators.bounded(
              OptimizerOperators.rescaling(
                  OptimizerOperators.betas(
                      family
                          .define("_multi_" + mp + "lamb_update", "data...")
                          .floats("learning_rates")
                          .floats("wds"),
                      1e-6)))
          .flag("bias_correction", true)
          .ints("step_count")
          .required()
          .integer("num_tensors", 1)
          .varying("learning_rates", "wds", "step_count")
          .asAll(call -> lamb(call, mp));
    }
    family
        .define("multi_lars", "lrs", "weights_sum_sq", "grads_sum_sq", "wds")
        .float32("eta")
        .float32("eps")
        .float32("rescale_grad", 1)
        .as(MultiWeightOperators::lars);
    family
        .define("multi_sum_sq", "data...")
        .integer("num_arrays")
        .as(
            call ->
                Assembly.stack(
                        call.inputs(call.integer("num_arrays")).stream()
                            .map(x -> Casts.widen(x).square().sum())
                            .toList(),
                        0)
                    .asType(DType.FLOAT32));
    family
        .define("all_finite", "data")
        .ignoring("init_output")
        .as(call -> allFinite(call.inputs()));
    family
        .define("multi_all_finite", "data...")
        .integer("num_arrays", 1)
        .ignoring("init_output")
        .as(call -> allFinite(call.inputs(call.integer("num_arrays"))));
    family
        .define("reset_arrays", "data...")
        .integer("num_arrays")
        .asAll(
            call -> {
              call.inputs(call.integer("num_arrays")).forEach(array -> array.detach().fill(0));
              return List.of();
            });
  }

  /** The preloaded form takes its rates and decays as its last two inputs. */
  private static void sgd(
      Family family, String mp, String name, int arraysEach, Function<Update, NDArray> rule) {
    UnaryOperator<Declaration> common =
        operator ->
            OptimizerOperators.rescaling(
                    arraysEach > 2 ? operator.float32("momentum", 0) : operator)
                .integer("num_weights", 1);
    common
        .apply(family.define("multi_" + mp + name, "data...").floats("lrs").floats("wds"))
        .varying("lrs", "wds")
        .asAll(
            call ->
                steps(
                        call,
                        "num_weights",
                        mp,
                        arraysEach,
                        0,
                        (key, weight) -> listed(call, key, weight))
                    .map(rule)
                    .toList());
    common
        .apply(family.define("preloaded_multi_" + mp + name, "data..."))
        .asAll(
            call ->
                steps(
                        call,
                        "num_weights",
                        mp,
                        arraysEach,
                        2,
                        (key, weight) ->
                            switch (key) {
                              case "lr" ->
                                  call.input(call.inputs().size() - 2).detach().get(weight);
                              case "wd" -> call.inputs().getLast().detach().get(weight);
                              default -> call.operand(key);
                            })
                    .map(rule)
                    .toList());
  }

  private static Stream<Update> steps(
      Invocation call,
      String countName,
      String mp,
      int arraysEach,
      int sharedInputs,
      Settings settings) {
    int count = call.positive(countName);
    int each = arraysEach + (mp.isEmpty() ? 0 : 1);
    List<NDArray> inputs = call.inputs((long) count * each + sharedInputs);
    // Here, MXNet ignores the master copies of float32 weights.
    boolean hasMaster = !mp.isEmpty() && call.data().dtype() != DType.FLOAT32;
    return IntStream.range(0, count)
        .mapToObj(
            weight ->
                new Update(
                    call,
                    inputs.subList(weight * each, (weight + 1) * each),
                    hasMaster,
                    name -> settings.of(name, weight)));
  }

  private static NDArray listed(Invocation call, String name, int weight) {
    String plural =
        name.equals("lr") && call.has("learning_rates") ? "learning_rates" : PLURALS.get(name);
    if (plural == null) {
      return call.operand(name);
    }
    int count = call.integer(call.has("num_tensors") ? "num_tensors" : "num_weights");
    require(
        call.operands(plural).size() == count,
        "%s must have one entry for each of the %d weights",
        plural,
        count);
    return call.operands(plural).get(weight);
  }

  private static List<NDArray> lamb(Invocation call, String mp) {
    return steps(call, "num_tensors", mp, 4, 0, (name, weight) -> listed(call, name, weight))
        .map(
            step -> {
              NDArray direction = UpdateRules.lambDirection(step, call.flag("bias_correction"));
              return UpdateRules.lambMove(step, direction, step.weight().norm(), direction.norm());
            })
        .toList();
  }

  private static NDArray lars(Invocation call) {
    call.inputs().forEach(input -> requireShape("each input", input, call.shape()));
    NDArray weightNorm = call.input(1).sqrt();
    NDArray bound =
        call.input(2)
            .sqrt()
            .mul(call.number("rescale_grad"))
            .add(call.input(3).mul(weightNorm))
            .add(call.number("eps"));
    return call.data()
        .mul(
            Elements.keep(
                weightNorm.mul(call.number("eta")).div(bound),
                weightNorm.gt(0).and(call.input(2).gt(0)),
                1));
  }

  private static NDArray allFinite(List<NDArray> arrays) {
    return arrays.stream()
        .map(array -> array.isFinite().all())
        .reduce(NDArray::and)
        .orElseThrow()
        .asType(DType.FLOAT32);
  }
}
