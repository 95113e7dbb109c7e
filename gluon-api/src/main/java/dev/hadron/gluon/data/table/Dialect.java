package dev.hadron.gluon.data.table;

import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a CSV file.
 *
 * @param delimiters those to choose from; of two that fit equally well, the later wins
 * @param mark the decimal mark, or null to find it
 * @param firstLine where the table starts, or 0 to find it
 * @param lastLine where it ends, or 0 for the end of the file
 */
record Dialect(
    String delimiters, @Nullable DecimalMark mark, boolean hasHeader, int firstLine, int lastLine) {
  boolean endsBefore(Row row) {
    return lastLine > 0 && row.line() > lastLine;
  }
}
