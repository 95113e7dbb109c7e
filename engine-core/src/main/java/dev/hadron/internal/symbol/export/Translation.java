package dev.hadron.internal.symbol.export;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.internal.flow.Flow;
import dev.hadron.internal.flow.Foreach;
import dev.hadron.internal.flow.TracedFlow;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.mxnet.OwnOperators;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.FlowOperation;
import dev.hadron.internal.symbol.Subgraph;
import dev.hadron.internal.symbol.Verbatim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Writes one graph, walking its traces side by side. */
final class Translation {
  private final List<Lowered> traces;
  private final Sketch sketch;
  private final Map<Ref, Term> terms = new HashMap<>();

  /** The step that made each vertex. */
  private final Map<Vertex, Lowered.Step> makers = new HashMap<>();

  private final List<Term> inputs = new ArrayList<>();

  /** The inputs that have no port are random keys. Each random operator of a file draws its own. */
  private Translation(List<Lowered> traces, List<Port> ports, boolean areCarried) {
    this.traces = traces;
    sketch = new Sketch(traces.size());
    for (int i : Shapes.range(0, traces.getFirst().inputs().size())) {
      Ref input = traces.getFirst().inputs().get(i);
      DType dtype = input.type().dtype();
      List<Extent> shape =
          Extent.of(traces.stream().map(trace -> trace.inputs().get(i).type().shape()).toList());
      inputs.add(
          i >= ports.size()
              ? sketch.number(0, dtype)
              : areCarried
                  ? new Term(ports.get(i), dtype, shape)
                  : sketch.enter(ports.get(i), dtype, shape));
      define(input, inputs.getLast());
    }
    IntStream.range(0, traces.getFirst().steps().size()).forEach(this::translate);
  }

  /** Returns the heads. */
  static List<Port> of(List<Lowered> traces, List<Port> inputs) {
    var translation = new Translation(traces, inputs, false);
    return translation.labelled(
        traces.getFirst().outputs().stream()
            .map(
                output -> translation.sketch.leave(translation.term(output), output.type().dtype()))
            .toList());
  }

  private void translate(int position) {
    List<Lowered.Step> steps = traces.stream().map(trace -> trace.steps().get(position)).toList();
    Lowered.Step step = steps.getFirst();
    Node node = step.node();
    var site =
        new Site(
            sketch,
            steps.stream().map(Lowered.Step::node).toList(),
            node.inputs().stream().map(this::term).toList());
    Predicate<Vertex> isNew = Vertex.madeFromNowOn();
    if (node.op() instanceof Elementwise) {
      List<Term> results =
          PointwiseRules.program(site); // apart from the rest, since a number must stay known
      node.outputs().forEach(output -> define(output, results.get(output.index())));
    } else {
      List<Port> ports =
          switch (node.op()) {
            case Verbatim verbatim -> verbatim(site, verbatim);
            case TracedFlow flow -> flow(site, flow.flow(), steps);
            default ->
                Rules.find(node.op(), node.inputs().stream().map(Ref::type).toList())
                    .orElseThrow(
                        () ->
                            new IllegalArgumentException(
                                "export: no file can hold "
                                    + step.operator()
                                    + ", which runs as Java code"))
                    .apply(site);
          };
      node.outputs()
          .forEach(
              output ->
                  define(
                      output,
                      new Term(
                          ports.get(output.index()),
                          output.type().dtype(),
                          site.shape(output.index()))));
    }
    Dag.inOrder(node.outputs().stream().map(output -> term(output).port()).toList(), isNew)
        .forEach(vertex -> makers.put(vertex, step));
  }

  private List<Port> verbatim(Site site, Verbatim op) {
    List<Port> given =
        site.nodes().getFirst().inputs().stream()
            .map(input -> sketch.leave(term(input), input.type().dtype()))
            .toList();
    List<Port> outputs = op.splice().onto(given, op.types().size());
    return IntStream.range(0, op.types().size())
        .mapToObj(
            i -> sketch.enter(outputs.get(i), op.types().get(i).dtype(), site.shape(i)).port())
        .toList();
  }

  private List<Port> flow(Site site, Flow flow, List<Lowered.Step> steps) {
    int count = site.inputs().size();
    int bodyCount = steps.getFirst().bodies().size();
    List<Subgraph> bodies =
        IntStream.range(0, bodyCount)
            .mapToObj(
                body ->
                    new Translation(
                            steps.stream().map(step -> step.bodies().get(body)).toList(),
                            IntStream.range(0, count)
                                .mapToObj(i -> Subgraph.variable(i).output(0))
                                .toList(),
                            true)
                        .asBody(
                            count,
                            body == bodyCount - 1 ? flow.operandCount() : 0,
                            body == 0 && bodyCount > 1))
            .toList();
    Flow written =
        flow instanceof Foreach loop
            ? new Foreach(loop.sequenceCount(), loop.stateCount(), true)
            : flow;
    List<TensorType> types = site.nodes().getFirst().types();
    List<Port> outputs =
        Vertex.call(
                "",
                new FlowOperation(written, bodies),
                site.inputs().stream().map(Term::port).toList(),
                types.size(),
                Map.of())
            .outputs();
    List<Ref> ofAStep = steps.getFirst().bodies().getLast().outputs();
    // Stacked scalars have gained an axis.
    return outputs.stream()
        .map(
            port ->
                types.get(port.output()).rank() > ofAStep.get(port.output()).type().rank()
                        && types.get(port.output()).rank() == 1
                    ? Sketch.call("Reshape", Map.of("shape", List.of(-1)), port)
                    : port)
        .toList();
  }

  /** MXNet needs a condition of shape (1), and a loop's body to read each of its operands. */
  private Subgraph asBody(int inputCount, int operandCount, boolean isTest) {
    var heads = new ArrayList<>(traces.getFirst().outputs().stream().map(this::term).toList());
    if (isTest) {
      heads.set(0, sketch.reshape(sketch.cast(heads.getFirst(), DType.BOOL), List.of()));
    }
    Set<Vertex> read = Set.copyOf(Dag.inOrder(heads.stream().map(Term::port).toList(), _ -> true));
    inputs.stream()
        .limit(operandCount)
        .filter(operand -> !read.contains(operand.port().vertex()))
        .forEach(
            unread -> {
              Term zero =
                  new Term(
                      sketch.unary("sum", sketch.unary("zeros_like", unread)).port(),
                      unread.dtype(),
                      List.of());
              heads.set(
                  0,
                  sketch.binary(
                      "plus", heads.getFirst(), sketch.cast(zero, heads.getFirst().dtype())));
            });
    return Subgraph.of(labelled(heads.stream().map(Term::port).toList()), inputCount);
  }

  /** The last vertex of a layer gets its name, and the others get names that start with it. */
  private List<Port> labelled(List<Port> heads) {
    var taken = new HashSet<String>();
    for (Vertex vertex : Dag.inOrder(heads, _ -> true).reversed()) {
      Lowered.Step step = makers.get(vertex);
      if (step != null && vertex.name().isEmpty()) {
        String operator = vertex.operation().name();
        // Hadron's own operators are named after what the user called, so that an error can say it.
        String stem =
            operator.startsWith(OwnOperators.PREFIX)
                ? step.operator()
                : operator.toLowerCase(Locale.ROOT).replaceFirst("^_", "");
        if (!step.layer().isEmpty() || operator.startsWith(OwnOperators.PREFIX)) {
          String prefix = step.layer().isEmpty() ? stem : step.layer() + "_" + stem;
          vertex.rename(
              !operator.startsWith(OwnOperators.PREFIX) && taken.add(step.layer())
                  ? step.layer()
                  : prefix + taken.size());
          taken.add(vertex.name());
        }
      }
    }
    return heads;
  }

  private void define(Ref ref, Term term) {
    terms.put(ref, term);
    sketch.note(term);
  }

  private Term term(Ref ref) {
    return requireNonNull(terms.get(ref));
  }
}
