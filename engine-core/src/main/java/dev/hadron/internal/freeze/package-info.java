/** Turns a graph whose weights will never change into one that is quicker at inference. */
@NullMarked
package dev.hadron.internal.freeze;

import org.jspecify.annotations.NullMarked;
