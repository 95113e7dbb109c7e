package dev.hadron.internal.dispatch;

import dev.hadron.Context;
import dev.hadron.GradientMode;
import dev.hadron.internal.base.BoundedCache;
import dev.hadron.internal.compile.Definitions;
import dev.hadron.internal.compile.Derivative;
import dev.hadron.internal.dispatch.tape.Backpropagation;
import dev.hadron.internal.dispatch.tape.GraphPullback;
import dev.hadron.internal.dispatch.tape.Link;
import dev.hadron.internal.dispatch.tape.Sink;
import dev.hadron.internal.dispatch.tape.TapeNode;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.memory.Storage;
import dev.hadron.internal.runtime.Executor;
import dev.hadron.internal.runtime.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** Runs calls so that they can be differentiated, and starts backward passes. */
public final class Recorder {
  private static final int MAX_CACHED_NODES = 30_000;
  private static final int NODES_PER_DERIVATIVE = 8;

  private record Key(Op op, List<TensorType> types, List<Boolean> tracked) {}

  private final Definitions definitions;
  private final Executor executor;
  private final BoundedCache<Key, Derivative> derivatives =
      new BoundedCache<>(
          MAX_CACHED_NODES,
          derivative -> NODES_PER_DERIVATIVE + derivative.forward().graph().nodes().size(),
          _ -> {});

  Recorder(Definitions definitions, Executor executor) {
    this.definitions = definitions;
    this.executor = executor;
  }

  List<Value> record(Op op, Borrowed inputs, Context context) {
    var key =
        new Key(
            op,
            inputs.tensors.stream().map(Tensor::type).toList(),
            inputs.links.stream().map(Objects::nonNull).toList());
    Derivative derivative =
        derivatives.get(key, _ -> new Derivative(definitions, op, key.types, key.tracked));
    // A saved value that this very call overwrites must count as overwritten.
    var versions = new HashMap<Storage, Long>();
    for (Graph.Update update : derivative.forward().graph().updates()) {
      Storage storage = inputs.tensors.get(update.input()).storage();
      versions.put(storage, storage.version());
    }
    List<Tensor> results = executor.run(derivative.forward(), inputs.tensors, context);

    List<Boolean> tracked = derivative.trackedOutputs();
    List<GraphPullback.Saved> saved =
        results.stream()
            .skip(tracked.size())
            .map(
                tensor ->
                    new GraphPullback.Saved(
                        tensor,
                        versions.getOrDefault(tensor.storage(), tensor.storage().version())))
            .toList();
    var node =
        TapeNode.of(
            op.name(), tracked.size(), new GraphPullback(derivative, saved, context), inputs.links);
    var outputs = new ArrayList<Value>();
    for (int i = 0; i < tracked.size(); i++) {
      if (tracked.get(i)) {
        node.retain();
      }
      outputs.add(new Stored(results.get(i), tracked.get(i) ? new Link(node, i) : null));
    }
    node.release();
    return outputs;
  }

  /** Gives a value a gradient of zeros, which backward passes will store into. */
  public void attachGradient(Value value, GradientMode mode) {
    Stored stored = Dispatcher.stored("attachGrad", value);
    TensorType type = value.type();
    if (!type.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "attachGrad: only a floating-point array has a gradient, but this is " + type);
    }
    stored.attach(
        new Sink(
            executor
                .run(Elementwise.fill(type, Scalar.of(0, type.dtype())), List.of(), value.context())
                .getFirst(),
            mode));
  }

  /** Returns a new value for the attached gradient. */
  public Stored gradient(Value value) {
    try (var borrowed = new Borrowed("grad", List.of(value), true)) {
      Link link = borrowed.isTracked() ? borrowed.links.getFirst() : null;
      Sink sink = link == null ? null : link.node().acquireSink(link.output());
      if (sink == null) {
        throw new IllegalStateException(
            "grad: the array "
                + value.type()
                + " has no gradient. Call attachGrad() before recording.");
      }
      return new Stored(sink.gradient(), null);
    }
  }

  /**
   * Queues a backward pass.
   *
   * @param isWanted chooses among the attached gradients
   */
  public void backward(List<Value> heads, List<Value> headGradients, Predicate<Link> isWanted) {
    try (var _ = Listeners.apiCall("backward");
        var outputs = new Borrowed("backward", heads, true);
        var seeds = new Borrowed("backward", headGradients, false)) {
      var links = new ArrayList<Link>();
      var gradients = new ArrayList<Tensor>();
      for (int i = 0; i < outputs.links.size(); i++) {
        Link link = outputs.links.get(i);
        if (link != null) {
          links.add(link);
          gradients.add(seeds.tensors.get(i));
        }
      }
      if (links.isEmpty()) {
        throw new IllegalStateException(
            "backward: nothing was recorded for "
                + heads.stream().map(Value::type).toList()
                + ". Compute it inside Autograd.record(), from parameters or arrays that had"
                + " attachGrad().");
      }
      Backpropagation.run(executor, links, gradients, isWanted);
    }
  }
}
