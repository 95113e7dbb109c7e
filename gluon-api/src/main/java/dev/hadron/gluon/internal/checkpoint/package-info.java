/** Reading a checkpoint's arrays, part by part and on every rank. */
@NullMarked
package dev.hadron.gluon.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
