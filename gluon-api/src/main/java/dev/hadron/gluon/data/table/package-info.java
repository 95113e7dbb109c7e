/** Tables of numbers and text, from CSV and LibSVM files. */
@NullMarked
package dev.hadron.gluon.data.table;

import org.jspecify.annotations.NullMarked;
