package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.ops.pointwise.FormulaOp;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pointwise operators: whole where MXNet has them, and otherwise step by step. */
final class PointwiseRules {
  /** MXNet's names, where they are not ours in lower case. */
  private static final Map<String, String> RENAMED =
      Stream.of(
              "NEG negative",
              "NEGATE negative",
              "ASIN arcsin",
              "ACOS arccos",
              "ATAN arctan",
              "ASINH arcsinh",
              "ACOSH arccosh",
              "ATANH arctanh",
              "INVERSE_ERF erfinv",
              "LOG_GAMMA gammaln",
              "NOT logical_not",
              "ADD plus",
              "SUB minus",
              "SUBTRACT minus",
              "MULTIPLY mul",
              "DIVIDE div",
              "POW power",
              "EQ equal",
              "NE not_equal",
              "LT lesser",
              "LESS lesser",
              "LE lesser_equal",
              "LESS_OR_EQUAL lesser_equal",
              "GT greater",
              "GE greater_equal",
              "AND logical_and",
              "OR logical_or",
              "XOR logical_xor")
          .map(pair -> pair.split(" ", 2))
          .collect(Collectors.toUnmodifiableMap(pair -> pair[0], pair -> pair[1]));

  private PointwiseRules() {}

  static Rules.@Nullable Rule find(FormulaOp op) {
    if (!op.operandType().isFloating()) {
      return null;
    }
    return switch (op.formula()) {
      case ROUND, SIGN, MOD, FLOOR_DIV, IS_NAN, IS_FINITE, FLUSH_SUBNORMAL -> null;
      case GELU ->
          site ->
              Sketch.callAll(
                  "LeakyReLU",
                  Map.of("act_type", "gelu"),
                  List.of(operands(site, op).getFirst().port()));
      case RELU, SIGMOID, TANH, SOFTRELU, SOFTSIGN ->
          site ->
              Sketch.callAll(
                  "Activation",
                  Map.of("act_type", op.name()),
                  List.of(operands(site, op).getFirst().port()));
      default ->
          Rules.Rule.of(
              site ->
                  site.sketch()
                      .cast(
                          apply(site.sketch(), op.formula(), operands(site, op)),
                          Term.carrier(op.resultType())));
    };
  }

  private static List<Term> operands(Site site, FormulaOp op) {
    return site.inputs().stream()
        .map(input -> site.sketch().cast(input, op.operandType()))
        .toList();
  }

  private static Term apply(Sketch sketch, Enum<?> function, List<Term> x) {
    String name = RENAMED.getOrDefault(function.name(), function.name().toLowerCase(Locale.ROOT));
    return x.size() == 1
        ? sketch.unary(name, x.getFirst())
        : sketch.binary(name, x.get(0), x.get(1));
  }

  /** Returns the results of an {@link Elementwise} node. */
  static List<Term> program(Site site) {
    Sketch sketch = site.sketch();
    List<Program> programs = site.each(Elementwise.class, Elementwise::program);
    var values = new ArrayList<Term>();
    for (Program.Instruction step : programs.getFirst().code()) {
      List<Term> x = step.operands().stream().map(values::get).toList();
      values.add(
          switch (step.fn()) {
            case INPUT -> site.input(step.input());
            case CONSTANT ->
                step.type() == DType.INT64 && step.immediate() >> 53 != step.immediate() >> 63
                    ? sketch.exactly(step.immediate())
                    : sketch.number(
                        programs.stream()
                            .map(program -> program.code().get(values.size()).constant().asDouble())
                            .toList(),
                        step.type());
            case CAST -> sketch.cast(x.getFirst(), step.type());
            case SELECT -> sketch.select(x.get(0), x.get(1), x.get(2));
            case REMAINDER -> remainder(sketch, x.get(0), x.get(1));
            default -> apply(sketch, step.fn(), x);
          });
    }
    return programs.getFirst().results().stream()
        .map(result -> sketch.expand(values.get(result), site.shape()))
        .toList();
  }

  /** MXNet's has the divisor's sign. */
  private static Term remainder(Sketch sketch, Term a, Term b) {
    return sketch.binary(
        "mul",
        sketch.binary("mod", sketch.unary("abs", a), sketch.unary("abs", b)),
        sketch.unary("sign", a));
  }
}
