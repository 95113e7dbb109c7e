package dev.hadron.internal.dispatch.tape;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.compile.Delivery;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One backward pass. It visits the calls that lead to a wanted gradient, newest first, and may
 * spend each as it goes, so that saved values are freed early. A leaf's gradient is written by the
 * backward graphs themselves, with no copy.
 */
public final class Backpropagation implements AutoCloseable {
  private final Runner runner;
  private final Goal goal;

  // This pass holds a reference to everything in these three.
  private final Map<TapeNode, TapeNode.Recorded> records = new HashMap<>();
  private final Totals gradients;
  private final AttachedGradients attached;

  /**
   * Values that a head was computed from, but with a derivative of zero, which is never an array.
   */
  private final Set<Link> reachedByZero = new HashSet<>();

  private Backpropagation(Runner runner, Goal goal) {
    this.runner = runner;
    this.goal = goal;
    this.gradients = new Totals(runner);
    this.attached = new AttachedGradients(runner);
  }

  /** Queues the pass, and returns references to those of the goal's gradients that are not zero. */
  public static Map<Link, Taped> run(
      Runner runner, List<Link> heads, List<Taped> headGradients, Goal goal) {
    try (var pass = new Backpropagation(runner, goal)) {
      List<TapeNode> oldestFirst = pass.discover(heads);
      oldestFirst.forEach(pass::survey);
      for (int i = 0; i < heads.size(); i++) {
        pass.gradients.add(heads.get(i), headGradients.get(i).retain());
      }
      Attribution caller = Attribution.current();
      for (TapeNode node : oldestFirst.reversed()) {
        caller.whileDifferentiating(node.sequence, node.site, () -> pass.visit(node));
      }
      return pass.gradients.takeAll();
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
                + ". Record the computation again, keep it with Autograd.backwardRetaining, or"
                + " detach() a value that is carried over from that pass.");
      }
    }
    return seen.stream().sorted(Comparator.comparingLong(node -> node.sequence)).toList();
  }

  /** Keeps only the records of calls that lead to a wanted gradient. */
  private void survey(TapeNode node) {
    for (int output = 0; output < node.outputCount(); output++) {
      var link = new Link(node, output);
      if (goal.isStored().test(link)) {
        attached.include(link);
      }
    }
    TapeNode.Recorded record = records.get(node);
    if (record != null && record.inputs().stream().noneMatch(this::needsGradient)) {
      records.remove(node);
      TapeNode.release(record);
    }
  }

  private boolean needsGradient(@Nullable Link link) {
    return link != null
        && (records.containsKey(link.node())
            || attached.has(link)
            || goal.returned().contains(link));
  }

  private void visit(TapeNode node) {
    List<@Nullable Taped> outputGradients = new ArrayList<>();
    var reached = new ArrayList<Boolean>();
    for (int output = 0; output < node.outputCount(); output++) {
      var link = new Link(node, output);
      Taped gradient = gradients.get(link);
      outputGradients.add(gradient);
      reached.add(gradient != null || reachedByZero.contains(link));
      if (reached.getLast() && attached.has(link)) {
        attached.store(link, gradient);
      }
    }
    TapeNode.Recorded record = records.get(node);
    if (record != null && reached.contains(true)) {
      pullBack(node, record, outputGradients, reached);
      if (goal.spendsTape()) {
        node.finish();
      }
    }
    for (int output = 0; output < node.outputCount(); output++) {
      var link = new Link(node, output);
      if (!goal.returned().contains(link)) {
        gradients.drop(link);
      }
    }
    if (record != null) {
      records.remove(node);
      TapeNode.release(record);
    }
  }

  private void pullBack(
      TapeNode node,
      TapeNode.Recorded record,
      List<@Nullable Taped> outputGradients,
      List<Boolean> reached) {
    Pullback.Part part = record.pullback().part();
    Taped first = outputGradients.getFirst();
    if (part != null && first != null) {
      gradients.addToSlice(requireNonNull(record.inputs().getFirst()), part, first);
      return;
    }
    List<Pullback.Wish> wishes = wishes(record.inputs());
    List<@Nullable Taped> shares =
        outputGradients.stream().anyMatch(Objects::nonNull)
            ? record
                .pullback()
                .run(
                    runner,
                    new Pullback.Request(
                        node, record.inputs(), outputGradients, wishes, attached::addRows))
            : Collections.<@Nullable Taped>nCopies(wishes.size(), null);
    try {
      for (int i = 0; i < shares.size(); i++) {
        Taped share = shares.get(i);
        Link input = record.inputs().get(i);
        if (input == null || wishes.get(i).delivery() == Delivery.SKIP) {
          continue;
        }
        if (share == null) {
          if (record.pullback().sourcesOf(reached).test(i)) {
            reachedByZero.add(input);
          }
        } else if (share.tensor().equals(wishes.get(i).target())) {
          attached.noteWritten(input);
        } else {
          gradients.add(input, share.retain());
        }
      }
    } finally {
      Taped.releaseAll(shares);
    }
  }

  /** One graph cannot write a target twice, so a leaf's second appearance in a call is returned. */
  private List<Pullback.Wish> wishes(List<@Nullable Link> inputs) {
    var wishes = new ArrayList<Pullback.Wish>();
    var targeted = new HashSet<Link>();
    for (Link input : inputs) {
      Pullback.Wish direct = input == null ? null : attached.directWish(input);
      if (input != null && direct != null && (direct.target() == null || targeted.add(input))) {
        wishes.add(direct);
      } else {
        wishes.add(needsGradient(input) ? Pullback.Wish.RETURN : Pullback.Wish.SKIP);
      }
    }
    return wishes;
  }

  @Override
  public void close() {
    gradients.close();
    attached.close();
    records.values().forEach(TapeNode::release);
  }
}
