/**
 * Pages with charts, each one HTML file that needs no network: {@link
 * dev.stowage.reports.SimulationPage} and {@link dev.stowage.reports.ComparisonPage}. Names from
 * users' input are always shown as text.
 */
@NullMarked
package dev.stowage.reports;

import org.jspecify.annotations.NullMarked;
