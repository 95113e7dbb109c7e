package dev.hadron.internal.mxnet.optimizer;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;

/** MXNet's update formulas. Each gives the new weight. */
final class UpdateRules {
  private UpdateRules() {}

  static NDArray sgd(Update step) {
    return step.finish(step.weight().sub(descent(step)));
  }

  static NDArray momentum(Update step) {
    return step.finish(step.weight().add(velocity(step)));
  }

  /**
   * With a master copy, MXNet takes the decay that it stores in the momentum from the new weight.
   */
  static NDArray nesterov(Update step) {
    NDArray velocity = velocity(step);
    NDArray change = velocity.mul(step.number("momentum")).sub(descent(step));
    if (step.hasMaster()) {
      step.store(0, velocity.sub(change.mul(step.setting("wd")).mul(step.setting("lr"))));
    }
    return step.finish(step.weight().add(change));
  }

  private static NDArray descent(Update step) {
    return step.gradient().add(step.decay()).mul(step.setting("lr"));
  }

  private static NDArray velocity(Update step) {
    return step.store(0, step.state(0).mul(step.number("momentum")).sub(descent(step)));
  }

  static NDArray signSgd(Update step) {
    return step.finish(
        step.weight().sub(step.rawGradient().sign().add(step.decay()).mul(step.setting("lr"))));
  }

  static NDArray signum(Update step) {
    NDArray momentum = step.average(0, "momentum", step.gradient().add(step.decay()).neg());
    return step.finish(
        step.weight()
            .add(
                momentum
                    .sign()
                    .sub(step.weight().mul(step.number("wd_lh")))
                    .mul(step.setting("lr"))));
  }

  /** The caller corrects the bias, in the rate. */
  static NDArray adam(Update step) {
    return step.finish(
        step.weight()
            .sub(
                adamDirection(step, step.decayedGradient("clip_gradient"))
                    .mul(step.setting("lr"))));
  }

  private static NDArray adamDirection(Update step, NDArray gradient) {
    return step.average(0, "beta1", gradient)
        .div(step.average(1, "beta2", gradient.square()).sqrt().add(step.number("epsilon")));
  }

  /**
   * A scale that is zero or not finite marks an overflow under loss scaling, and nothing changes.
   */
  static NDArray adamW(Update step) {
    NDArray scale = step.setting("rescale_grad");
    NDArray isUsable = scale.isFinite().and(scale);
    List<NDArray> before = List.of(step.state(0), step.state(1));
    NDArray change =
        adamDirection(step, step.gradient())
            .mul(step.setting("lr"))
            .add(step.decay())
            .mul(step.setting("eta"));
    for (int i = 0; i < before.size(); i++) {
      step.store(i, Elements.choose(isUsable, step.state(i), before.get(i)));
    }
    return step.finish(step.weight().sub(Elements.keep(change, isUsable, 0)));
  }

  static NDArray rmsProp(Update step) {
    NDArray gradient = step.decayedGradient("clip_gradient");
    NDArray scale = step.average(0, "gamma1", gradient.square()).add(step.number("epsilon")).sqrt();
    return step.finish(
        step.clipped(
            step.weight().sub(gradient.div(scale).mul(step.setting("lr"))), "clip_weights"));
  }

  /** Graves' version, which also subtracts the mean and has momentum. */
  static NDArray centredRmsProp(Update step) {
    NDArray gradient = step.decayedGradient("clip_gradient");
    NDArray scale =
        step.average(0, "gamma1", gradient.square())
            .sub(step.average(1, "gamma1", gradient).square())
            .add(step.number("epsilon"))
            .sqrt();
    NDArray change =
        step.store(
            2,
            step.state(2)
                .mul(step.number("gamma2"))
                .sub(gradient.div(scale).mul(step.setting("lr"))));
    return step.finish(step.clipped(step.weight().add(change), "clip_weights"));
  }

  static NDArray ftrl(Update step) {
    NDArray gradient = step.gradient();
    NDArray oldRoot = step.state(1).sqrt();
    NDArray root = step.store(1, step.state(1).add(gradient.square())).sqrt();
    NDArray z =
        step.store(
            0,
            step.state(0)
                .add(gradient)
                .sub(root.sub(oldRoot).mul(step.weight()).div(step.setting("lr"))));
    NDArray shrunk =
        z.sign()
            .mul(step.number("lamda1"))
            .sub(z)
            .div(root.add(step.number("beta")).div(step.setting("lr")).add(step.setting("wd")));
    return step.finish(Elements.keep(shrunk, z.abs().gt(step.number("lamda1")), 0));
  }

  static NDArray ftml(Update step) {
    NDArray gradient = step.decayedGradient("clip_grad");
    NDArray root = step.average(1, "beta2", gradient.square()).div(step.correction("beta2")).sqrt();
    NDArray oldScale = step.state(0);
    NDArray scale =
        step.store(
            0,
            root.add(step.number("epsilon")).mul(step.correction("beta1").div(step.setting("lr"))));
    NDArray z =
        step.store(
            2,
            step.average(2, "beta1", gradient)
                .sub(scale.sub(oldScale.mul(step.number("beta1"))).mul(step.weight())));
    return step.finish(z.neg().div(scale));
  }

  /** The first phase of LAMB, which gives a direction and not a weight. */
  static NDArray lambDirection(Update step, boolean correctsBias) {
    NDArray mean = step.average(0, "beta1", step.gradient());
    NDArray variance = step.average(1, "beta2", step.gradient().square());
    NDArray root = (correctsBias ? variance.div(step.correction("beta2")) : variance).sqrt();
    return (correctsBias ? mean.div(step.correction("beta1")) : mean)
        .div(root.add(step.number("epsilon")))
        .add(step.decay());
  }

  /** The second phase, which scales the direction by the ratio of two norms. */
  static NDArray lambMove(
      Update step, NDArray direction, NDArray weightNorm, NDArray directionNorm) {
    double upper = step.number("upper_bound");
    NDArray trusted =
        weightNorm
            .maximum(step.number("lower_bound"))
            .minimum(upper >= 0 ? upper : Double.POSITIVE_INFINITY);
    NDArray ratio = Elements.keep(trusted.div(directionNorm), trusted.and(directionNorm), 1);
    return step.finish(step.weight().sub(direction.mul(ratio.mul(step.setting("lr")))));
  }
}
