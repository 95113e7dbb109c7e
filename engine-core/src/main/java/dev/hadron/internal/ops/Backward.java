package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.dispatch.tape.Link;
import dev.hadron.internal.ir.expr.Expr;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Starts backward passes from arrays. */
public final class Backward {
  /** A head's gradient. It reads the head, so that a head that failed gives gradients that fail. */
  private record Seed() implements Composite {
    @Override
    public String name() {
      return "backward";
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray head = inputs.getFirst();
      if (inputs.size() > 1 && !inputs.getLast().shape().equals(head.shape())) {
        throw refuse(
            "a head and its gradient must have one shape, but they have "
                + head.shape()
                + " and "
                + inputs.getLast().shape());
      }
      return List.of(
          Ops.map(
              name(),
              head.shape(),
              inputs,
              e -> {
                Expr value = e.getFirst().widen();
                Expr gradient = e.size() == 1 ? value.constant(1) : e.getLast().cast(value.type());
                return value.select(gradient, gradient).cast(head.dtype());
              }));
    }
  }

  private Backward() {}

  /**
   * Stores every attached gradient that the heads depend on. With no head gradients, they are ones.
   */
  public static void toAll(List<NDArray> heads, List<NDArray> headGradients) {
    run(heads, headGradients, _ -> true);
  }

  /** Stores only these arrays' gradients, and leaves the rest of the tape for other passes. */
  public static void toOnly(NDArray head, List<NDArray> wanted) {
    var links = new HashSet<Link>();
    for (NDArray array : wanted) {
      Optional.ofNullable(Dispatcher.stored("backward", Handles.value(array)).link())
          .ifPresent(links::add);
    }
    run(List.of(head), List.of(), links::contains);
  }

  private static void run(
      List<NDArray> heads, List<NDArray> headGradients, Predicate<Link> isWanted) {
    if (!headGradients.isEmpty() && headGradients.size() != heads.size()) {
      throw new IllegalArgumentException(
          "backward: there must be one gradient for each head, or none, but there are "
              + heads.size()
              + " heads and "
              + headGradients.size()
              + " gradients");
    }
    var seeds = new ArrayList<Value>();
    try {
      for (int i = 0; i < heads.size(); i++) {
        List<Value> operands =
            (headGradients.isEmpty()
                    ? Stream.of(heads.get(i))
                    : Stream.of(heads.get(i), headGradients.get(i)))
                .map(Handles::value)
                .toList();
        seeds.addAll(Modes.current().aside(() -> Ops.DISPATCHER.apply(new Seed(), operands, null)));
      }
      Ops.DISPATCHER
          .recorder()
          .backward(heads.stream().map(Handles::value).toList(), seeds, isWanted);
    } finally {
      seeds.forEach(Value::close);
      Reference.reachabilityFence(heads);
      Reference.reachabilityFence(headGradients);
    }
  }
}
