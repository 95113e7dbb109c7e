package dev.hadron.internal.dispatch.tape;

import static java.util.Objects.requireNonNull;

import dev.hadron.GradientMode;
import dev.hadron.internal.compile.Delivery;
import dev.hadron.internal.ir.graph.InPlace;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.runtime.Executor;
import dev.hadron.internal.runtime.Tensor;
import dev.hadron.internal.runtime.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One backward pass. It visits the calls that lead to a wanted gradient, newest first, and spends
 * each as it goes, so saved values are freed early. A leaf's gradient is written by the backward
 * graphs themselves, with no copy.
 */
public final class Backpropagation implements AutoCloseable {
  private final Executor executor;
  private final Predicate<Link> isWanted;

  // This pass holds a reference to everything in these three.
  private final Map<TapeNode, TapeNode.Recorded> records = new HashMap<>();
  private final Map<Link, Sink> sinks = new HashMap<>();
  private final Map<Link, Tensor> gradients = new HashMap<>();

  private final Set<TapeNode> leadingToSinks = new HashSet<>();
  private final Set<Link> written = new HashSet<>();

  private Backpropagation(Executor executor, Predicate<Link> isWanted) {
    this.executor = executor;
    this.isWanted = isWanted;
  }

  /** Queues the pass, for those attached gradients that are wanted. */
  public static void run(
      Executor executor, List<Link> heads, List<Tensor> headGradients, Predicate<Link> isWanted) {
    try (var pass = new Backpropagation(executor, isWanted)) {
      List<TapeNode> oldestFirst = pass.discover(heads);
      oldestFirst.forEach(pass::survey);
      for (int i = 0; i < heads.size(); i++) {
        pass.accumulate(heads.get(i), headGradients.get(i).retain());
      }
      oldestFirst.reversed().forEach(pass::visit);
    }
  }

  private List<TapeNode> discover(List<Link> heads) {
    Set<TapeNode> seen =
        heads.stream().map(Link::node).collect(Collectors.toCollection(HashSet::new));
    var pending = new ArrayDeque<>(seen);
    while (!pending.isEmpty()) {
      TapeNode node = pending.pop();
      TapeNode.Recorded record = node.acquireRecord();
      if (record != null) {
        records.put(node, record);
        TapeNode.parents(record).stream().filter(seen::add).forEach(pending::push);
      } else if (!node.isLeaf) {
        throw new IllegalStateException(
            "backward: an earlier backward pass has freed what was recorded for "
                + node.name
                + ". Record the computation again, or detach() a value that is carried over from"
                + " that pass.");
      }
    }
    return seen.stream().sorted(Comparator.comparingLong(node -> node.sequence)).toList();
  }

  private void survey(TapeNode node) {
    for (int output = 0; output < node.outputCount(); output++) {
      var link = new Link(node, output);
      Sink sink = isWanted.test(link) ? node.acquireSink(output) : null;
      if (sink != null) {
        sinks.put(link, sink);
      }
    }
    TapeNode.Recorded record = records.get(node);
    if (record != null && record.inputs().stream().anyMatch(this::needsGradient)) {
      leadingToSinks.add(node);
    }
  }

  private boolean needsGradient(@Nullable Link link) {
    return link != null && (sinks.containsKey(link) || leadingToSinks.contains(link.node()));
  }

  private void visit(TapeNode node) {
    List<@Nullable Tensor> outputGradients = new ArrayList<>();
    for (int output = 0; output < node.outputCount(); output++) {
      var link = new Link(node, output);
      Tensor gradient = gradients.get(link);
      outputGradients.add(gradient);
      if (gradient != null && sinks.containsKey(link)) {
        store(link, gradient);
      }
    }
    TapeNode.Recorded record = records.get(node);
    if (record != null
        && leadingToSinks.contains(node)
        && outputGradients.stream().anyMatch(Objects::nonNull)) {
      pullBack(record, outputGradients);
      node.spend();
    }
    for (int output = 0; output < node.outputCount(); output++) {
      Tensor gradient = gradients.remove(new Link(node, output));
      if (gradient != null) {
        gradient.release();
      }
    }
    if (record != null) {
      records.remove(node);
      TapeNode.release(record);
    }
  }

  private void pullBack(TapeNode.Recorded record, List<@Nullable Tensor> outputGradients) {
    var wishes = new ArrayList<Pullback.Wish>();
    var targeted = new HashSet<Link>();
    for (Link input : record.inputs()) {
      wishes.add(input == null ? Pullback.Wish.SKIP : wish(input, targeted));
    }
    List<@Nullable Tensor> shares = record.pullback().run(executor, outputGradients, wishes);
    try {
      for (int i = 0; i < shares.size(); i++) {
        Tensor share = shares.get(i);
        Link input = record.inputs().get(i);
        if (share != null && input != null) {
          if (share.equals(wishes.get(i).target())) {
            written.add(input);
          } else {
            accumulate(input, share.retain());
          }
        }
      }
    } finally {
      shares.forEach(share -> Optional.ofNullable(share).ifPresent(Tensor::release));
    }
  }

  /** One graph cannot write a target twice, so a leaf's second appearance in a call is returned. */
  private Pullback.Wish wish(Link input, Set<Link> targeted) {
    Sink sink = sinks.get(input);
    if (sink != null
        && input.node().isLeaf
        && !sink.gradient().isHostScalar()
        && targeted.add(input)) {
      return new Pullback.Wish(adds(input, sink) ? Delivery.ADD : Delivery.WRITE, sink.gradient());
    }
    return needsGradient(input) ? Pullback.Wish.RETURN : Pullback.Wish.SKIP;
  }

  private boolean adds(Link link, Sink sink) {
    return sink.mode() == GradientMode.ADD || written.contains(link);
  }

  private void store(Link link, Tensor gradient) {
    Sink sink = requireNonNull(sinks.get(link));
    Tensor target = sink.gradient();
    // A host scalar may have joined a call on another device.
    Tensor near =
        gradient.context().equals(target.context())
            ? gradient.retain()
            : Transfer.to(target.context(), gradient, executor);
    try {
      if (adds(link, sink)) {
        executor.run(new InPlace(Elementwise.add(target.type()), true), List.of(target, near));
      } else {
        executor.copyInto(target, near);
      }
    } finally {
      near.release();
    }
    written.add(link);
  }

  /** Takes over the reference to {@code share}. */
  private void accumulate(Link link, Tensor share) {
    Tensor earlier = gradients.putIfAbsent(link, share);
    if (earlier != null) {
      try {
        gradients.put(
            link, executor.run(Elementwise.add(share.type()), List.of(earlier, share)).getFirst());
        earlier.release();
      } finally {
        share.release();
      }
    }
  }

  @Override
  public void close() {
    gradients.values().forEach(Tensor::release);
    sinks.values().forEach(sink -> sink.gradient().release());
    records.values().forEach(TapeNode::release);
  }
}
