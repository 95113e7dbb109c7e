package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.graph.Symbol;
import dev.hadron.internal.graph.Symbols;
import dev.hadron.internal.hybrid.Hybrid;
import dev.hadron.internal.hybrid.Nest;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Declared;
import dev.hadron.internal.symbol.Evaluation;
import dev.hadron.internal.symbol.export.SymbolExport;
import dev.hadron.internal.symbol.model.CallShape;
import dev.hadron.internal.symbol.model.Model;
import dev.hadron.internal.symbol.model.ModelFiles;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A graph as a block, which can be trained, nested in other blocks and exported. It takes the
 * graph's {@link #inputs} in order, and its parameters have the names of the graph's variables. It
 * is always compiled.
 *
 * {@snippet :
 * try (var whole = SymbolBlock.load(symbolJson, params)) {
 *   net = Sequential.of(whole.cut("flatten0").asLayer(), Dense.of(2));
 * }
 * }
 *
 * <p>A loss head, such as {@code SoftmaxOutput}, gives its prediction and has that function's own
 * gradient, unless its label is named among the inputs.
 */
public final class SymbolBlock extends Block<List<NDArray>, List<NDArray>> {
  private final Dag dag;
  private final List<String> inputs;
  private final Hybrid<List<NDArray>, List<NDArray>> function =
      new Hybrid<>("SymbolBlock", this::evaluate);

  private SymbolBlock(Model model) {
    dag = model.dag();
    inputs = model.inputs();
    try {
      model.parameters().forEach((name, values) -> declare(name, parameterFor(name, values)));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Parameter parameterFor(String name, NDArray values) {
    Vertex variable = requireNonNull(dag.variables().get(name));
    var parameter =
        Parameter.holding(
            values, dag.role(name) != Role.AUXILIARY && Declared.rateScale(variable) > 0);
    parameter.setRateScale(Declared.rateScale(variable));
    parameter.setDecayScale(Declared.decayScale(variable));
    parameter.setFullPrecision(dag.role(name) == Role.AUXILIARY);
    return parameter;
  }

  /**
   * Loads an exported model or a checkpoint.
   *
   * @throws java.io.UncheckedIOException naming the file and the place, if one is missing or
   *     damaged
   * @throws IllegalArgumentException listing every unsupported operator, or every missing, extra
   *     and misshapen array
   */
  public static SymbolBlock load(Path symbolJson, Path params) {
    return Scope.call(() -> new SymbolBlock(ModelFiles.load(symbolJson, params)));
  }

  /** As {@link #load(Path, Path)}. The streams stay open. */
  public static SymbolBlock load(InputStream symbolJson, InputStream params) {
    return Scope.call(() -> new SymbolBlock(ModelFiles.load(symbolJson, params)));
  }

  /**
   * Returns a block with copies of the arrays that the graph reads; it passes over the rest. Names
   * may start with {@code arg:} or {@code aux:}. The variables that are left are the inputs.
   */
  public static SymbolBlock of(Symbol symbol, Map<String, NDArray> parameters) {
    return new SymbolBlock(
        Model.select(Symbols.dag(symbol), parameters, null, "The arrays do not match the graph"));
  }

  /** The same, with these variables as the inputs, in this order. */
  public static SymbolBlock of(
      Symbol symbol, Map<String, NDArray> parameters, List<String> inputs) {
    return new SymbolBlock(
        Model.select(
            Symbols.dag(symbol),
            parameters,
            List.copyOf(inputs),
            "The arrays do not match the graph"));
  }

  /** Returns the graph. */
  public Symbol symbol() {
    return Symbols.wrap(dag);
  }

  /** Returns the names of the arrays that it takes, in order. */
  public List<String> inputs() {
    return inputs;
  }

  /**
   * Returns a block that ends at these values, with its own copies of the parameters that it needs.
   *
   * @param names as for {@link Symbol#select}
   */
  public SymbolBlock cut(String... names) {
    Symbol part = symbol().select(names);
    return of(
        part,
        model().parameters(),
        inputs.stream().filter(Symbols.dag(part).variables()::containsKey).toList());
  }

  /**
   * Returns this block, which must have one input and one output, as a layer. That has the same
   * parameters.
   */
  public Layer asLayer() {
    require(
        inputs.size() == 1 && dag.heads().size() == 1,
        "asLayer: needs one input and one output, but the graph has %s and %s",
        inputs,
        dag.outputNames());
    Layer layer =
        new Layer() {
          @Override
          protected NDArray forward(NDArray x) {
            return SymbolBlock.this.apply(List.of(x)).getFirst();
          }
        };
    layer.wrap(this);
    return layer;
  }

  /**
   * Returns this block with the calling shape that it was exported with, and the same parameters.
   * It takes arrays that are nested as the example's were, in records or lists alike.
   *
   * @param result {@code NDArray}, a record class, or {@code List}
   */
  public <I, O> Block<I, O> nested(Class<O> result) {
    CallShape expected =
        CallShape.ofInput(dag)
            .filter(shape -> shape.arrayCount() == inputs.size())
            .orElseGet(() -> CallShape.flat(inputs.size()));
    Block<I, O> block =
        new Block<>() {
          @Override
          protected O forward(I input) {
            var arrays = new ArrayList<NDArray>();
            CallShape given = CallShape.of(Nest.takeApart(input, arrays));
            require(
                expected.accepts(given),
                "the graph takes arrays nested as %s, but these are nested as %s",
                expected.text(),
                given.text());
            return result.cast(
                CallShape.ofOutput(dag).build(result, SymbolBlock.this.apply(arrays)));
          }
        };
    block.wrap(this);
    return block;
  }

  /**
   * As {@link #export(Path, Object)}, but writes the graph as it is, with its names and the present
   * parameters. It needs no example unless it was composed with typed methods on variables without
   * shapes.
   */
  public void export(Path prefix) {
    Exports.save(
        prefix,
        true,
        () -> {
          Model model = model();
          return new Model(
              SymbolExport.spelledOut(dag, Map.of(), Evaluation.typesOf(model.parameters())),
              inputs,
              model.parameters());
        });
  }

  @Override
  protected List<NDArray> forward(List<NDArray> arrays) {
    require(
        arrays.size() == inputs.size(),
        "SymbolBlock: takes the inputs %s, but has %d arrays",
        inputs,
        arrays.size());
    return function.apply(List.copyOf(arrays));
  }

  private List<NDArray> evaluate(List<NDArray> arrays) {
    return model().apply(arrays);
  }

  Model model() {
    var arrays = new LinkedHashMap<String, NDArray>();
    parameters().forEach((name, parameter) -> arrays.put(name, parameter.data()));
    return new Model(dag, inputs, arrays);
  }

  @Override
  void forgetTraces() {
    function.close();
  }
}
