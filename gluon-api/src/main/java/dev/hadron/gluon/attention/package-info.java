/** Multi-head attention, and the transformer layers that are built on it. */
@NullMarked
package dev.hadron.gluon.attention;

import org.jspecify.annotations.NullMarked;
