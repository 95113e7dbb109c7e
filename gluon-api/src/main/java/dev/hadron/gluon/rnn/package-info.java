/** Recurrent layers, which take whole sequences, and cells, which take one step. */
@NullMarked
package dev.hadron.gluon.rnn;

import org.jspecify.annotations.NullMarked;
