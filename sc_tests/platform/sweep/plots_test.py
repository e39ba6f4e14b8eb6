"""results.html in a real browser."""

import unittest

from browser import Browser
from study import ADD, HOSTILE, Study


class Plots(Study):
    def test_the_page_shows_the_table(self) -> None:
        grid = {"sm.count": [1, 4], "clocks.core_mhz": [500, 1000], "l2.flush_before_kernel": [False, True]}
        self.describe({**ADD, "name": HOSTILE}, grid=grid)
        rows = self.sweep()
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(self.folder / "out/results.html")

        def plotted(place: str) -> list[list[float]]:
            chart = f"Chart.getChart(document.querySelector('#{place} canvas'))"
            return list(browser.evaluate(f"{chart}.data.datasets[0].data.map(({{x, y}}) => [x, y])"))

        for prefix in ("", "kernel_"):
            time, energy = f"{prefix}time_ns", f"{prefix}energy_j"
            front = [[float(row[time]), float(row[energy])] for row in rows if row[f"{prefix}pareto"] == "1"]
            self.assertEqual(plotted("pareto"), sorted(front))
            means = plotted("key0")
            self.assertEqual([count for count, _ in means], [1, 4])
            self.assertAlmostEqual(means[0][1], sum(float(row[time]) for row in rows[:4]) / 4)
            self.assertEqual(len(plotted("key2")), 2)
            browser.evaluate("document.querySelector('#spans button:last-child').click()")

        self.assertEqual(browser.evaluate("document.querySelector('#workloads button').textContent"), HOSTILE)
        self.assertEqual(browser.evaluate("document.querySelectorAll('#table tbody tr').length"), len(rows))
        self.assertIsNone(browser.evaluate("document.getElementById('planted')"))

        # Only the faster clock has both counts, so the slower must not enter their means.
        points = [{"sm.count": count, "clocks.core_mhz": mhz} for count, mhz in ((1, 1000), (4, 1000), (4, 500))]
        self.describe(points=points)
        times = [float(row["time_ns"]) for row in self.sweep()]
        browser.open(self.folder / "out/results.html")
        self.assertEqual(plotted("key0"), [[1, times[0]], [4, times[1]]])
        browser.evaluate("[...document.querySelectorAll('#measures button')].find(b => b.textContent == 'Power').click()")
        watts = [float(row["avg_power_w"]) for row in self.rows()]
        self.assertEqual(plotted("key0"), [[1, watts[0]], [4, watts[1]]])
        self.assertEqual(browser.problems, [])


if __name__ == "__main__":
    unittest.main()
