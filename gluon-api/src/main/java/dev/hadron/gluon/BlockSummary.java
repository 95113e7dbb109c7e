package dev.hadron.gluon;

import dev.hadron.Autograd;
import dev.hadron.Scope;
import dev.hadron.internal.base.TextTable;
import dev.hadron.internal.hybrid.Contents;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table of the blocks that one call goes through. */
final class BlockSummary {
  private BlockSummary() {}

  static <I> String of(Block<I, ?> root, I example) {
    var rows = new ArrayList<List<String>>();
    var counted = new HashSet<Parameter>();
    List<Block.Hook> hooks =
        root.descendants()
            .filter(block -> !block.hasChildren() || !block.ownParameters().isEmpty())
            .map(
                block ->
                    block.onForward(
                        (_, output) ->
                            rows.add(
                                List.of(
                                    block.pathOf(""),
                                    block.kind(),
                                    Contents.arraysIn(output)
                                        .map(array -> array.shape().toString())
                                        .collect(Collectors.joining(" ")),
                                    count(block.ownParameters().stream().filter(counted::add))))))
            .toList();
    try (var _ = Scope.open();
        var _ = Autograd.pause()) {
      root.apply(example);
    } finally {
      hooks.forEach(Block.Hook::close);
    }
    Collection<Parameter> all = root.parameters().values();
    return TextTable.of(
        List.of("Layer", "Block", "Output shape", "Parameters"),
        3,
        rows,
        List.of(
            List.of("Total", "", "", count(all.stream())),
            List.of("Trainable", "", "", count(all.stream().filter(Parameter::isTrainable)))));
  }

  private static String count(Stream<Parameter> parameters) {
    return String.format(
        Locale.ROOT,
        "%,d",
        parameters
            .filter(Parameter::hasData)
            .mapToLong(parameter -> parameter.data().shape().size())
            .sum());
  }
}
