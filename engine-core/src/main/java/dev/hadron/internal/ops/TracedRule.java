package dev.hadron.internal.ops;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Stored;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.dispatch.Traced;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a traced function the gradient of a {@link CustomGradient}. It takes the function's inputs,
 * its outputs, and whatever else the rule reads; and gives those outputs.
 *
 * @param backward takes the same, then the outputs' gradients
 * @param graded the inputs that it gives a gradient for
 */
record TracedRule(Call backward, int inputCount, int outputCount, List<Integer> graded)
    implements Differentiable {
  /** Traces the rule now, so that it sees Java's state as the function itself did. */
  static List<NDArray> attach(
      CustomGradient function, List<NDArray> inputs, List<NDArray> outputs) {
    var builder = new GraphBuilder();
    Trace trace = requireNonNull(Modes.current().trace()).nested(builder);
    int count = inputs.size() + outputs.size();
    List<Traced> standIns =
        Stream.of(inputs, outputs, outputs)
            .flatMap(List::stream)
            .map(array -> trace.wrap(Node.input(Handles.type(array))))
            .toList();
    List<NDArray> given = standIns.stream().map(Handles::wrap).toList();
    var constants = new ArrayList<Stored>();
    try {
      List<@Nullable NDArray> gradients =
          trace.run(
              () ->
                  function.gradients(
                      given.subList(0, inputs.size()),
                      given.subList(inputs.size(), count),
                      given.subList(count, given.size())));
      List<Integer> graded =
          IntStream.range(0, inputs.size()).filter(i -> gradients.get(i) != null).boxed().toList();
      List<Ref> results =
          graded.stream()
              .map(
                  i -> trace.read(function.name(), Handles.value(requireNonNull(gradients.get(i)))))
              .toList();
      var read = new ArrayList<>(standIns);
      read.addAll(count, trace.captured().stream().map(Trace.Capture::standIn).toList());
      Refusals.require(
          trace.keys().isEmpty() && Traced.updates(read).isEmpty(),
          "%s: a traced backward cannot draw random numbers, or write to an array that it did not"
              + " make. Do that in forward.",
          function.name());
      var backward =
          new Call(
              function.name(),
              builder.build(read.stream().map(Traced::input).toList(), results, List.of()));
      var operands = new ArrayList<>(Handles.values(inputs));
      outputs.forEach(output -> operands.add(Handles.value(output.detach())));
      for (Trace.Capture capture : trace.captured()) {
        if (capture.source().isClosed()) {
          constants.add(new Stored(capture.tensor().retain(), null));
        }
        operands.add(capture.source().isClosed() ? constants.getLast() : capture.source());
      }
      return Ops.DISPATCHER
          .apply(new TracedRule(backward, inputs.size(), outputs.size(), graded), operands, null)
          .stream()
          .map(Handles::wrap)
          .toList();
    } finally {
      constants.forEach(Stored::close);
      trace.captured().forEach(capture -> capture.tensor().release());
    }
  }

  @Override
  public String name() {
    return backward.name();
  }

  @Override
  public List<NDArray> define(List<NDArray> operands) {
    return operands.subList(inputCount, inputCount + outputCount);
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> operands, List<NDArray> outputs, List<NDArray> outputGradients) {
    List<NDArray> arguments =
        Stream.of(
                operands.subList(0, inputCount),
                outputs,
                operands.subList(inputCount + outputCount, operands.size()),
                outputGradients)
            .flatMap(List::stream)
            .toList();
    List<NDArray> results = Ops.applyAll(backward, arguments);
    List<@Nullable NDArray> gradients = new ArrayList<>();
    for (int input = 0; input < inputCount; input++) {
      gradients.add(graded.contains(input) ? results.get(graded.indexOf(input)) : null);
    }
    return gradients;
  }
}
