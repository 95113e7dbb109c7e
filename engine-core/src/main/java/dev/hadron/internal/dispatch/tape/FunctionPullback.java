package dev.hadron.internal.dispatch.tape;

import dev.hadron.internal.runtime.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pullback of a user's function, which is Java code that sees the call's inputs and outputs.
 */
public final class FunctionPullback extends Pullback {
  /** The user's code. It borrows its arguments, and returns new references. */
  @FunctionalInterface
  public interface Rule {
    List<@Nullable Taped> apply(
        List<Taped> inputs,
        List<Taped> outputs,
        List<@Nullable Taped> outputGradients,
        boolean isRecording);
  }

  private final Rule rule;
  private final List<Saved> inputs;
  private final List<Saved> outputs;

  /** Takes over the references to the saved values. */
  public FunctionPullback(Rule rule, List<Saved> inputs, List<Saved> outputs) {
    this.rule = rule;
    this.inputs = inputs;
    this.outputs = outputs;
  }

  @Override
  List<@Nullable Taped> run(Runner runner, Request request) {
    TapeNode node = request.node();
    boolean isRecording = runner.isRecording();
    var x = new ArrayList<Taped>();
    for (int i = 0; i < inputs.size(); i++) {
      x.add(
          new Taped(inputs.get(i).recall(node.name), isRecording ? request.inputs().get(i) : null));
    }
    var y = new ArrayList<Taped>();
    for (int i = 0; i < outputs.size(); i++) {
      Tensor output = outputs.get(i).recall(node.name);
      y.add(
          new Taped(
              output,
              isRecording && output.type().dtype().isFloating() ? new Link(node, i) : null));
    }
    return rule.apply(x, y, request.outputGradients(), isRecording);
  }

  @Override
  protected void dispose() {
    Stream.concat(inputs.stream(), outputs.stream()).forEach(kept -> kept.tensor().release());
  }
}
