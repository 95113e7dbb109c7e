package dev.hadron.internal.symbol.export;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.internal.flow.Branch;
import dev.hadron.internal.flow.Flow;
import dev.hadron.internal.flow.Foreach;
import dev.hadron.internal.flow.TracedFlow;
import dev.hadron.internal.flow.WhileLoop;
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
import java.util.stream.Stream;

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
    List<TensorType> types = site.nodes().getFirst().types();
    var given = new ArrayList<>(site.inputs().stream().map(Term::port).toList());
    // MXNet leaves the rows of steps that were not taken undefined, so a further state counts the
    // steps.
    boolean isCounted = flow instanceof WhileLoop && types.size() > flow.operandCount();
    if (isCounted) {
      given.add(flow.operandCount(), sketch.number(0, DType.FLOAT64).port());
    }
    List<Port> variables =
        IntStream.range(0, given.size()).mapToObj(i -> Subgraph.variable(i).output(0)).toList();
    List<Port> counter = isCounted ? List.of(variables.get(flow.operandCount())) : List.of();
    List<Subgraph> bodies =
        IntStream.range(0, steps.getFirst().bodies().size())
            .mapToObj(
                position -> {
                  var body =
                      new Translation(
                          steps.stream().map(step -> step.bodies().get(position)).toList(),
                          variables.stream().filter(each -> !counter.contains(each)).toList(),
                          true);
                  return Subgraph.of(
                      position == 0 && !(flow instanceof Foreach)
                          ? body.asCondition()
                          : body.asStep(flow.operandCount(), counter),
                      given.size());
                })
            .toList();
    Flow written =
        switch (flow) {
          case Foreach loop -> new Foreach(loop.sequenceCount(), loop.stateCount(), true);
          case WhileLoop loop ->
              new WhileLoop(loop.stateCount() + counter.size(), loop.maxIterations());
          case Branch _ -> flow;
        };
    List<Port> outputs =
        Vertex.call(
                "",
                new FlowOperation(written, bodies, true),
                given,
                types.size() + counter.size(),
                Map.of())
            .outputs();
    List<Ref> ofAStep = steps.getFirst().bodies().getLast().outputs();
    return IntStream.range(0, types.size())
        .mapToObj(
            i -> {
              if (types.get(i).rank() == ofAStep.get(i).type().rank()) {
                return outputs.get(i);
              }
              Port stacked =
                  types.get(i).rank() == 1
                      ? Sketch.call("Reshape", Map.of("shape", List.of(-1)), outputs.get(i))
                      : outputs.get(i); // scalars have gained an axis
              return isCounted
                  ? firstRows(stacked, types.get(i).shape().get(0), outputs.getLast())
                  : stacked;
            })
        .toList();
  }

  private static Port firstRows(Port stacked, long rows, Port count) {
    Port isTaken =
        Sketch.call(
            "broadcast_lesser",
            Map.of(),
            Sketch.call("_arange", Map.of("start", 0, "stop", rows, "dtype", DType.FLOAT64)),
            count);
    return Sketch.call(
        "where", Map.of(), isTaken, stacked, Sketch.call("zeros_like", Map.of(), stacked));
  }

  /** MXNet needs a condition of shape (1). */
  private List<Port> asCondition() {
    return labelled(
        List.of(
            sketch
                .reshape(
                    sketch.cast(term(traces.getFirst().outputs().getFirst()), DType.BOOL),
                    List.of())
                .port()));
  }

  /** MXNet needs a loop's body to read each of its operands. */
  private List<Port> asStep(int operandCount, List<Port> counter) {
    var heads = new ArrayList<>(traces.getFirst().outputs().stream().map(this::term).toList());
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
    return labelled(
        Stream.concat(
                heads.stream().map(Term::port),
                counter.stream()
                    .map(count -> Sketch.call("_plus_scalar", Map.of("scalar", 1), count)))
            .toList());
  }

  /** The last vertex of a layer gets its name, and the others get names that start with it. */
  private List<Port> labelled(List<Port> heads) {
    var taken = new HashSet<String>();
    for (Vertex vertex : Dag.inOrder(heads, _ -> true).reversed()) {
      Lowered.Step step = makers.get(vertex);
      if (step != null && vertex.name().isEmpty()) {
        vertex.rename(nameFor(vertex.operation().name(), step, taken));
        taken.add(vertex.name());
      }
    }
    return heads;
  }

  private static String nameFor(String operator, Lowered.Step step, Set<String> taken) {
    if (operator.startsWith(
        OwnOperators.PREFIX)) { // After what the user called, so that an error can say it.
      return (step.layer().isEmpty() ? "" : step.layer() + "_") + step.operator() + taken.size();
    }
    return step.layer().isEmpty() || !taken.contains(step.layer())
        ? step.layer()
        : step.layer()
            + "_"
            + operator.toLowerCase(Locale.ROOT).replaceFirst("^_", "")
            + taken.size();
  }

  private void define(Ref ref, Term term) {
    terms.put(ref, term);
    sketch.note(term);
  }

  private Term term(Ref ref) {
    return requireNonNull(terms.get(ref));
  }
}
