package dev.hadron.internal.dispatch.tape;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.internal.compile.BackwardGraph;
import dev.hadron.internal.compile.Delivery;
import dev.hadron.internal.compile.Derivative;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.runtime.Executor;
import dev.hadron.internal.runtime.Tensor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The pullback of an operator or a hybridized block: one run of a backward graph. */
public final class GraphPullback extends Pullback {
  /** A value kept for the backward pass, and the version of its storage that held it. */
  public record Saved(Tensor tensor, long version) {}

  private final Derivative derivative;
  private final List<Saved> saved;
  private final Context context;

  /** Takes over the references to the saved values. */
  public GraphPullback(Derivative derivative, List<Saved> saved, Context context) {
    this.derivative = derivative;
    this.saved = saved;
    this.context = context;
  }

  @Override
  List<@Nullable Tensor> run(
      Executor executor, List<@Nullable Tensor> outputGradients, List<Wish> wishes) {
    BackwardGraph graph =
        derivative.backward(
            outputGradients.stream().map(Objects::nonNull).toList(),
            wishes.stream().map(Wish::delivery).toList());
    var inputs = new ArrayList<Tensor>();
    graph.saved().forEach(value -> inputs.add(recall(value)));
    for (Tensor gradient : outputGradients) {
      if (gradient != null) {
        inputs.add(gradient);
      }
    }
    for (int i = 0; i < wishes.size(); i++) {
      Tensor target = wishes.get(i).target();
      if (target != null && graph.deliveries().get(i) != Delivery.SKIP) {
        inputs.add(target);
      }
    }
    Iterator<Tensor> returned = executor.run(graph.call(), inputs, context).iterator();
    List<@Nullable Tensor> gradients = new ArrayList<>();
    for (int i = 0; i < wishes.size(); i++) {
      gradients.add(
          switch (graph.deliveries().get(i)) {
            case SKIP -> null;
            case RETURN -> returned.next();
            case WRITE, ADD -> requireNonNull(wishes.get(i).target()).retain();
          });
    }
    return gradients;
  }

  private Tensor recall(Ref value) {
    Saved kept = saved.get(derivative.savedPosition(value));
    if (kept.tensor.storage().version() != kept.version) {
      throw new IllegalStateException(
          "backward: the gradient of "
              + derivative.forward().name()
              + " needs an array, "
              + kept.tensor.type()
              + ", that has been written in place since it was recorded. Write after backward, or"
              + " to a copy().");
    }
    return kept.tensor;
  }

  @Override
  protected void dispose() {
    saved.forEach(kept -> kept.tensor.release());
  }
}
