package dev.hadron.gluon.rnn;

import static dev.hadron.gluon.nn.BlockChecks.assertAllClose;
import static dev.hadron.gluon.nn.BlockChecks.assertRefused;
import static dev.hadron.gluon.nn.BlockChecks.assertWorksEveryWay;
import static dev.hadron.gluon.nn.BlockChecks.noise;
import static dev.hadron.gluon.nn.BlockChecks.randomize;
import static dev.hadron.gluon.rnn.SequenceLayout.NTC;
import static dev.hadron.gluon.rnn.SequenceLayout.TNC;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class RecurrentTest {
  private static List<NDArray> flat(Stateful result) {
    return Stream.concat(Stream.of(result.data()), result.states().stream()).toList();
  }

  /** The cells match MXNet, and take the layer's file under the same names. */
  private static void assertEqualsItsCells(
      RecurrentLayer<?> layer, RecurrentCell cells, RandomGenerator random) {
    try (layer;
        cells) {
      NDArray x = noise(3, 2, 4);
      NDArray lengths = NDArray.of(random.ints(2, 1, 4).toArray());
      randomize(layer, () -> layer.apply(x));
      assertEquals(layer.parameters().size(), cells.parameters().size());
      cells
          .parameters()
          .forEach(
              (name, parameter) ->
                  parameter.setData(layer.parameters().get("_unfused." + name).data()));
      Stateful first = layer.unroll(x, List.of());
      assertClose(first.data(), layer.apply(x));
      Stateful second = layer.unroll(x, first.states(), lengths);
      assertAllClose(
          flat(cells.unroll(x, TNC, perCell(first), lengths)),
          flat(new Stateful(second.data(), perCell(second))));
    }
  }

  private static List<NDArray> perCell(Stateful fused) {
    return LongStream.range(0, fused.states().getFirst().shape().get(0))
        .boxed()
        .flatMap(cell -> fused.states().stream().map(state -> state.get(cell)))
        .toList();
  }

  @Test
  void aLayerEqualsItsCells(RandomGenerator random) {
    Supplier<RecurrentCell> pair =
        () -> BidirectionalCell.of(LstmCell.of(3).projection(2), LstmCell.of(3).projection(2));
    assertEqualsItsCells(
        Lstm.of(3).layers(2).bidirectional().projection(2),
        SequentialCell.of(pair.get(), pair.get()),
        random);
    assertEqualsItsCells(
        Gru.of(3).layers(2).inUnits(4), SequentialCell.of(GruCell.of(3), GruCell.of(3)), random);
    assertEqualsItsCells(
        Rnn.of(3), SequentialCell.of(RnnCell.of(3).activation(Activation.relu())), random);
    assertEqualsItsCells(Rnn.of(3).tanh(), SequentialCell.of(RnnCell.of(3)), random);
  }

  @Test
  void layersWorkEveryWay(@TempDir Path folder) {
    assertWorksEveryWay(
        Sequential.of(
            Lstm.of(2).bidirectional().layout(NTC), Gru.of(2).layers(2).dropout(0.3).layout(NTC)),
        noise(2, 3, 4),
        folder);
  }

  @Test
  void cellsWorkEveryWay(@TempDir Path folder) {
    var cell =
        SequentialCell.of(
            BidirectionalCell.of(LstmCell.of(2), ZoneoutCell.of(RnnCell.of(1), 0.3, 0.3)),
            DropoutCell.of(0.3),
            ResidualCell.of(GruCell.of(3)));
    assertWorksEveryWay(
        cell,
        in -> flat(cell.unroll(in.get(0), NTC, List.of(), in.get(1))),
        List.of(noise(2, 3, 4), NDArray.of(new int[] {3, 2})),
        folder);
  }

  @Test
  void steppingEqualsUnrolling() {
    try (var cell =
        SequentialCell.of(GruCell.of(3), DropoutCell.of(0.5), ResidualCell.of(GruCell.of(3)))) {
      NDArray x = noise(2, 2, 4);
      randomize(cell, () -> cell.unroll(x, TNC));
      Stateful whole = cell.unroll(x, TNC);
      cell.hybridize();
      Stateful second =
          cell.apply(new Stateful(x.get(1), cell.apply(Stateful.of(x.get(0))).states()));
      assertAllClose(flat(new Stateful(whole.data().get(1), whole.states())), flat(second));
    }
  }

  @Test
  void zoneoutKeepsEarlierValuesAtItsRatesOnlyInTraining() {
    try (var cell = ZoneoutCell.of(RnnCell.of(1), 0.25, 0.75)) {
      cell.initialize(Initializer.constant(0));
      NDArray ones = NDArray.ones(4000, 1);
      var input = new Stateful(ones, List.of(ones, ones));
      assertEquals(0, cell.apply(input).data().sum().item());
      try (var _ = Autograd.trainMode()) {
        Stateful next = cell.apply(input);
        assertEquals(0.25, next.data().mean().item(), 0.04);
        assertEquals(0.75, next.states().getFirst().mean().item(), 0.04);
        assertClose(next.data(), next.states().getLast());
      }
    }
  }

  @Test
  void badInputIsNamed() {
    try (var layer = Lstm.of(3).inUnits(4);
        var cell = BidirectionalCell.of(GruCell.of(3), ResidualCell.of(GruCell.of(3)))) {
      layer.initialize(Initializer.xavier());
      cell.initialize(Initializer.xavier());
      NDArray x = noise(3, 2, 4);
      assertRefused("layout TNC", () -> layer.apply(noise(2, 4)));
      assertRefused("has 5 features", () -> layer.apply(noise(3, 2, 5)));
      assertRefused("[(1, 2, 3), (1, 2, 3)]", () -> layer.unroll(x, List.of(noise(1, 2, 3))));
      assertRefused("ResidualCell", () -> cell.unroll(x, TNC));
      assertThrows(IllegalStateException.class, () -> cell.apply(Stateful.of(noise(2, 4))));
      assertRefused("number of layers", () -> layer.layers(0));
    }
  }
}
