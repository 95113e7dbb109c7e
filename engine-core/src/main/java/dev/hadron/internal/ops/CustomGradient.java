package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Stored;
import dev.hadron.internal.dispatch.tape.FunctionPullback;
import dev.hadron.internal.dispatch.tape.Taped;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A user's function with its own backward rule. Eagerly both are plain Java; in a trace both are
 * traced.
 */
public record CustomGradient(String name, UnaryOperator<List<NDArray>> forward, Rule rule) {
  /** Gives each input's gradient, or null for none. */
  @FunctionalInterface
  public interface Rule {
    List<? extends @Nullable NDArray> apply(
        List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients);
  }

  public List<NDArray> apply(List<NDArray> inputs) {
    return Deferral.liftAll(name, inputs, OptionalInt.empty(), this::call);
  }

  private List<NDArray> call(List<NDArray> inputs) {
    Modes modes = Modes.current();
    return Temporaries.aroundAll(
        () -> {
          // Copies, so that a result is always a new array, even if forward returns its input.
          List<NDArray> outputs =
              modes.withRecording(
                  false,
                  () ->
                      UserCode.returned(forward.apply(inputs), name, "forward").stream()
                          .map(NDArray::copy)
                          .toList());
          if (!modes.isRecording()) {
            return outputs;
          }
          if (modes.trace() != null) {
            return TracedRule.attach(this, inputs, outputs);
          }
          return inputs.stream()
                  .anyMatch(input -> Dispatcher.stored(name, Handles.value(input)).link() != null)
              ? record(inputs, outputs, modes.isTraining())
              : outputs;
        });
  }

  /** The rule will run in the training mode of this call, as a traced one does. */
  private List<NDArray> record(List<NDArray> inputs, List<NDArray> outputs, boolean isTraining) {
    FunctionPullback.Rule pullback =
        (x, y, dy, isRecording) -> {
          Runnable restore = Modes.current().enter(isRecording, isTraining);
          try {
            return pullBack(x, y, dy);
          } finally {
            restore.run();
          }
        };
    try {
      return Ops.DISPATCHER
          .gradients()
          .adopt(name, pullback, Handles.values(inputs), Handles.values(outputs))
          .stream()
          .map(Handles::wrap)
          .toList();
    } finally {
      Reference.reachabilityFence(inputs);
      Reference.reachabilityFence(outputs);
    }
  }

  private List<@Nullable Taped> pullBack(
      List<Taped> inputs, List<Taped> outputs, List<@Nullable Taped> outputGradients) {
    Owner scope = Owner.open();
    try {
      List<NDArray> y = outputs.stream().map(CustomGradient::handle).toList();
      var dy = new ArrayList<NDArray>();
      for (int i = 0; i < y.size(); i++) {
        Taped given = outputGradients.get(i);
        NDArray like = y.get(i);
        dy.add(
            given != null
                ? handle(given)
                : NDArray.full(like.shape(), 0, like.dtype(), like.context()));
      }
      List<NDArray> x = inputs.stream().map(CustomGradient::handle).toList();
      List<@Nullable Taped> shares = new ArrayList<>();
      for (NDArray gradient : gradients(x, y, dy)) {
        shares.add(gradient == null ? null : acquire(gradient));
      }
      return shares;
    } finally {
      scope.close();
    }
  }

  /** Runs the rule, on gradients of its own to write to, and checks what it gives. */
  List<@Nullable NDArray> gradients(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    List<? extends @Nullable NDArray> given =
        UserCode.returned(
            rule.apply(inputs, outputs, outputGradients.stream().map(NDArray::copy).toList()),
            name,
            "backward");
    Refusals.require(
        given.size() == inputs.size(),
        "%s: backward must give one gradient, or null, for each of the %d inputs, but gave %d",
        name,
        inputs.size(),
        given.size());
    List<@Nullable NDArray> gradients = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      NDArray gradient = given.get(i);
      NDArray input = inputs.get(i);
      if (gradient != null) {
        Refusals.requireShape(name + ": the gradient of input " + i, gradient, input.shape());
      }
      gradients.add(
          gradient == null || !input.dtype().isFloating() ? null : gradient.asType(input.dtype()));
    }
    return gradients;
  }

  private static NDArray handle(Taped value) {
    return Handles.wrap(new Stored(value.retain()));
  }

  private Taped acquire(NDArray array) {
    try {
      return Dispatcher.stored(name, Handles.value(array)).acquire(name, true);
    } finally {
      Reference.reachabilityFence(array);
    }
  }
}
