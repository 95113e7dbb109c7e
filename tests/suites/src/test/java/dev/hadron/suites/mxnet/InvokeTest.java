package dev.hadron.suites.mxnet;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.suites.support.Functions.call;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.event.Activity;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.Scoped;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls by name: their attributes, their errors, and what MXNet could not record. */
@Scoped
class InvokeTest {

  @ParameterizedTest
  @CsvSource({
    "Convolutoin, Convolution",
    "convolution, Convolution",
    "box_nms, _contrib_box_nms",
    "contrib.ROIAlign, _contrib_ROIAlign",
    "linalg.syevd, linalg_syevd",
    "batch_norm, BatchNorm"
  })
  void anUnknownOperatorSuggestsTheNearest(String typed, String meant) {
    assertRefused(
        IllegalArgumentException.class,
        () -> call(typed, Map.of()),
        "'" + typed + "'",
        "Did you mean '" + meant + "'?");
  }

  @ParameterizedTest
  @CsvSource({
    "Custom, CustomFunction",
    "_npi_add, NumPy-mode",
    "_contrib_quantized_conv, quantized"
  })
  void anOperatorThatIsLeftOutSaysSo(String name, String advice) {
    assertRefused(IllegalArgumentException.class, () -> call(name, Map.of()), name, advice);
  }

  @Test
  void badAttributesAndShapesNameTheOperatorAndTheValues() {
    NDArray x = NDArray.ones(1, 1, 4, 4);
    var refused = IllegalArgumentException.class;
    assertRefused(
        refused,
        () -> call("Pooling", Map.of("kernal", "(2, 2)"), x),
        "Pooling: ",
        "Did you mean 'kernel'?");
    assertRefused(
        refused,
        () -> call("Pooling", Map.of("kernel", "(2, x)"), x),
        "Pooling: kernel must be a tuple of integers",
        "'(2, x)'");
    assertRefused(
        refused,
        () -> call("Pooling", Map.of("kernel", "(5, 5)"), x),
        "Pooling: ",
        "(5, 5)",
        "float32 (1, 1, 4, 4)");
    assertRefused(
        refused,
        () -> call("Activation", Map.of("act_type", "gelu"), x),
        "one of relu, sigmoid",
        "'gelu'");
    assertRefused(
        refused, () -> call("clip", Map.of("a_min", "0"), x), "clip: ", "a_max", "required");
    assertRefused(
        refused,
        () -> call("expand_dims", Map.of("axis", "4294967296"), x),
        "axis must be an integer");
    assertRefused(
        refused, () -> call("_plus_scalar", Map.of("scalar", "1f"), x), "scalar must be a number");
    assertRefused(
        refused,
        () ->
            call(
                "_contrib_ROIAlign",
                Map.of("pooled_size", "(1, 1)", "spatial_scale", "1", "sample_ratio", "2000000000"),
                x,
                NDArray.zeros(1, 5)),
        "at most 1024 samples");
    assertRefused(
        refused, () -> call("dot", Map.of(), x), "dot: takes the inputs (lhs, rhs), but has 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(2, 3)", "[2,3]", " ( 2L , 3L ) ", "(2, 3,)", "(+2, 3)"})
  void tuplesAreReadAsPythonWritesThem(String shape) {
    assertShape(call("_ones", Map.of("shape", shape, "ctx", "cpu(0)", "__lr_mult__", "0")), 2, 3);
  }

  @Test
  void aNewRateOrScalarNeedsNoNewPlan() {
    NDArray w = NDArray.ones(3);
    DoubleFunction<NDArray> step =
        rate ->
            call(
                "_mul_scalar",
                Map.of("scalar", "" + rate),
                call("sgd_update", Map.of("lr", "" + rate), w, w));
    assertValues(step.apply(0.5), 0.25, 0.25, 0.25);
    List<Activity> calls =
        Functions.activities(Activity.Kind.API_CALL, () -> assertValues(step.apply(2), -2, -2, -2));
    assertEquals(
        List.of(), calls.stream().filter(activity -> activity.name().equals("compile")).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "_copy",
        "Flatten",
        "transpose",
        "BlockGrad",
        "Dropout",
        "zeros_like",
        "add_n",
        "sum_axis"
      })
  void aResultIsAWritableArrayOfItsOwn(String name) {
    try (var graph = Functions.block(true, (NDArray x) -> call(name, Map.of(), x))) {
      NDArray x = NDArray.ones(1, 2);
      call(name, Map.of(), x).fill(7);
      graph.apply(x).fill(7);
      assertValues(x, 1, 1);
    }
  }

  @Test
  void aMaskGivesEachCallOfAGraphItsOwnShape() {
    NDArray rows = NDArray.of(new float[][] {{1, 2}, {3, 4}, {5, 6}});
    try (var graph =
        Functions.block(
            true, (NDArray mask) -> call("_contrib_boolean_mask", Map.of(), rows, mask))) {
      assertValues(graph.apply(NDArray.of(new int[] {1, 0, 1})), 1, 2, 5, 6);
      assertValues(graph.apply(NDArray.of(new int[] {1, 1, 1})), 1, 2, 3, 4, 5, 6);
      assertValues(graph.apply(NDArray.of(new int[] {0, 1, 1})), 3, 4, 5, 6);
      assertShape(graph.apply(NDArray.of(new int[] {0, 0, 0})), 0, 2);
    }
  }

  @Test
  void aRecurrentLayerWithLengthsTreatsEachSequenceAsIfItWereAlone() {
    var settings =
        Map.of(
            "mode",
            "lstm",
            "state_size",
            "2",
            "num_layers",
            "2",
            "bidirectional",
            "True",
            "state_outputs",
            "True");
    var withLengths = new HashMap<>(settings);
    withLengths.put("use_sequence_length", "True");
    NDArray x = Sampling.normal(0, 1, Shape.of(5, 2, 3));
    NDArray parameters = Sampling.normal(0, 1, Shape.of(2 * 8 * (3 + 2 + 2) + 2 * 8 * (4 + 2 + 2)));
    NDArray state = Sampling.normal(0, 1, Shape.of(4, 2, 2));
    List<NDArray> both =
        Operators.invoke(
            "RNN", withLengths, List.of(x, parameters, state, state, NDArray.of(new int[] {3, 5})));
    NDArray first = state.slice(1, 0, 1);
    List<NDArray> alone =
        Operators.invoke(
            "RNN", settings, List.of(x.slice(0, 0, 3).slice(1, 0, 1), parameters, first, first));
    assertClose(alone.get(0).pad(0, 0, 2, 0), both.get(0).slice(1, 0, 1));
    assertClose(alone.get(1), both.get(1).slice(1, 0, 1));
    assertClose(alone.get(2), both.get(2).slice(1, 0, 1));
  }

  @Test
  void aChannelsLastConvolutionIsTheOrdinaryOneOnPermutedArrays() {
    NDArray x = Sampling.normal(0, 1, Shape.of(2, 5, 4, 3));
    NDArray weight = Sampling.normal(0, 1, Shape.of(6, 3, 2, 3));
    NDArray expected =
        Nn.convolution(x.moveAxis(3, 1), weight.moveAxis(3, 1), null, SlidingWindow.of(3, 2));
    assertClose(
        expected.moveAxis(1, 3),
        call(
            "Convolution",
            Map.of("kernel", "(3, 2)", "num_filter", "6", "no_bias", "True", "layout", "NHWC"),
            x,
            weight));
  }

  @Test
  void anLstmsMemoryIsClipped() {
    var settings =
        Map.of(
            "mode",
            "lstm",
            "state_size",
            "1",
            "num_layers",
            "1",
            "state_outputs",
            "True",
            "lstm_state_clip_min",
            "-1",
            "lstm_state_clip_max",
            "1.5");
    NDArray state = NDArray.ones(1, 1, 1);
    assertValues(
        Operators.invoke(
                "RNN", settings, List.of(NDArray.ones(4, 1, 1), NDArray.ones(16), state, state))
            .get(2),
        1.5);
  }

  @Test
  void anOverflowedScaleLeavesAdamWsStateAlone() {
    NDArray mean = NDArray.ones(2);
    NDArray weight =
        call(
            "_adamw_update",
            Map.of("lr", "1", "eta", "1"),
            NDArray.ones(2),
            NDArray.ones(2).mul(5),
            mean,
            NDArray.ones(2),
            NDArray.of(new float[] {Float.NaN}));
    assertValues(weight, 1, 1);
    assertValues(mean, 1, 1);
  }

  @Test
  void whatMxnetGetsWrongIsRight() {
    NDArray x = NDArray.of(new float[][] {{1, 2, 3}, {4, 5, 6}});
    assertValues(call("cumsum", Map.of("axis", "-1"), x), 1, 3, 6, 4, 9, 15);
    assertValues(call("reverse", Map.of("axis", "-1"), x), 3, 2, 1, 6, 5, 4);
    assertValues(call("moments", Map.of(), x), 3.5);
    assertShape(call("Reshape", Map.of("shape", "(-4, 1, 2, -1)"), x), 1, 2, 3);
    assertValues(call("im2col", Map.of("kernel", "(2,)"), x.expandDims(0)), 1, 2, 2, 3, 4, 5, 5, 6);
    assertValues(call("_image_flip_left_right", Map.of(), x.expandDims(2)), 3, 2, 1, 6, 5, 4);
    assertValues(
        call("argsort", Map.of("is_ascend", "False"), NDArray.of(new float[] {1, 2, 1, 2})),
        1,
        3,
        0,
        2);
    assertValues(
        call("CTCLoss", Map.of(), NDArray.zeros(2, 1, 3), NDArray.ones(1, 2)),
        Double.POSITIVE_INFINITY);
    assertRefused(
        TaskFailedException.class,
        call("elemwise_div", Map.of(), NDArray.arange(2), NDArray.arange(2))::waitToRead,
        "divided by zero");
  }
}
