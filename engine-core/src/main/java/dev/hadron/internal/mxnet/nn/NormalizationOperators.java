package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Unfold;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Statistics;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Standardized;
import java.util.List;
import java.util.function.UnaryOperator;

/** Normalizations. The statistics that some also give have no gradient. */
public final class NormalizationOperators {
  private NormalizationOperators() {}

  public static void declare(Family family) {
    batchNorm(family, "BatchNorm")
        .integer("axis", 1)
        .asAll(call -> batchNorm(call, call.axis("axis"), y -> y));
    batchNorm(family, "_contrib_BatchNormWithReLU")
        .integer("axis", 1)
        .asAll(call -> batchNorm(call, call.axis("axis"), NDArray::relu));
    batchNorm(family, "_contrib_SyncBatchNorm")
        .ignoring("ndev", "key")
        .asAll(call -> batchNorm(call, 1, y -> y));
    family
        .define("LayerNorm", "data", "gamma", "beta")
        .integer("axis", -1)
        .float32("eps", 1e-5)
        .flags("output_mean_var")
        .asAll(NormalizationOperators::layerNorm);
    family
        .define("GroupNorm", "data", "gamma", "beta")
        .integer("num_groups", 1)
        .float32("eps", 1e-5)
        .flags("output_mean_var")
        .asAll(call -> groupNorm(call, call.integer("num_groups")));
    family
        .define("InstanceNorm", "data", "gamma", "beta")
        .float32("eps", 1e-3)
        .asAll(call -> groupNorm(call, call.shape().get(1)));
    family
        .define("L2Normalization", "data")
        .float32("eps", 1e-10)
        .choice("mode", "instance", "channel", "spatial")
        .as(NormalizationOperators::unitLength);
    family
        .define("LRN", "data")
        .float32("alpha", 1e-4)
        .float32("beta", 0.75)
        .float32("knorm", 2)
        .integer("nsize")
        .as(NormalizationOperators::localResponse);
  }

  private static Declaration batchNorm(Family family, String name) {
    return family
        .define(name, "data", "gamma", "beta", "moving_mean", "moving_var")
        .float64("eps", 1e-3)
        .float32("momentum", 0.9)
        .flag("fix_gamma", true)
        .flags("use_global_stats", "output_mean_var")
        .ignoring("cudnn_off", "min_calib_range", "max_calib_range");
  }

  /** The second statistic that it gives is the reciprocal of the deviation. */
  private static List<NDArray> batchNorm(
      Invocation call, int axis, UnaryOperator<NDArray> activation) {
    boolean isVector = call.shape().rank() == 1;
    NDArray x = isVector ? call.data().expandDims(0) : Views.moveAxis(call.data(), axis, 1);
    NDArray gamma =
        call.flag("fix_gamma")
            ? NDArray.ones(call.input(1).shape(), call.input(1).dtype())
            : call.input(1);
    var op = new BatchNormalization(call.number("eps"));
    List<NDArray> moving = call.inputs().subList(3, 5);
    List<NDArray> results;
    if (Modes.current().isTraining() && !call.flag("use_global_stats")) {
      results = Ops.applyAll(op, List.of(x, gamma, call.input(2)));
      BatchNormalization.track(
          moving.stream().map(NDArray::detach).toList(),
          results.subList(1, 3),
          x.shape().size() > 0 ? call.number("momentum") : 1);
    } else {
      NDArray mean = moving.get(0).detach();
      NDArray variance = moving.get(1).detach();
      results =
          List.of(
              Ops.apply(
                  new BatchNormalization.WithStatistics(op),
                  x,
                  gamma,
                  call.input(2),
                  mean,
                  variance),
              mean,
              variance);
    }
    NDArray y =
        activation.apply(
            isVector ? results.getFirst().squeeze(0) : Views.moveAxis(results.getFirst(), 1, axis));
    return withStatistics(call, y, results.get(1), results.get(2).add(op.epsilon()).rsqrt());
  }

  private static List<NDArray> layerNorm(Invocation call) {
    var standard =
        Standardized.layer(
            call.data(), call.input(1), call.input(2), call.axis("axis"), call.number("eps"));
    return withStatistics(
        call,
        standard.values(),
        call.likeData(standard.mean()),
        call.likeData(standard.deviation()));
  }

  /** There is one gamma and one beta for each group. */
  private static List<NDArray> groupNorm(Invocation call, long groups) {
    var standard = Standardized.inGroups(call.data(), groups, call.number("eps"));
    NDArray y =
        Views.reshape(
            Standardized.affine(
                standard.values(), call.input(1), call.input(2), 1, call.data().dtype()),
            call.shape());
    return withStatistics(
        call,
        y,
        call.likeData(standard.mean().squeeze(2)),
        call.likeData(standard.deviation().squeeze(2)));
  }

  private static List<NDArray> withStatistics(
      Invocation call, NDArray y, NDArray mean, NDArray spread) {
    return call.flag("output_mean_var") ? List.of(y, mean.detach(), spread.detach()) : List.of(y);
  }

  private static NDArray unitLength(Invocation call) {
    requireRankAtLeast("the data", call.data(), call.is("mode", "spatial") ? 3 : 2);
    List<Integer> axes =
        call.is("mode", "channel")
            ? List.of(1)
            : Shapes.range(call.is("mode", "spatial") ? 2 : 1, call.shape().rank());
    NDArray x = Casts.widen(call.data());
    return call.likeData(x.div(Statistics.sum(x.square(), axes).add(call.number("eps")).sqrt()));
  }

  private static NDArray localResponse(Invocation call) {
    requireRankAtLeast("the data", call.data(), 2);
    int size = call.positive("nsize");
    require(size % 2 == 1, "nsize must be odd");
    NDArray x = Casts.widen(call.data());
    NDArray neighbours =
        Ops.apply(
            new Unfold(new Window(List.of(size), List.of(1), List.of(1)), 1),
            Assembly.pad(x.square(), 1, size / 2, size / 2, 0));
    return call.likeData(
        x.mul(
            neighbours
                .sum(2)
                .mul(call.number("alpha") / size)
                .add(call.number("knorm"))
                .pow(-call.number("beta"))));
  }
}
