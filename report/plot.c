#include "report/plot.h"

#include <math.h>

enum { LEFT = 60, RIGHT = 560, TOP = 20, BOTTOM = 320, LEGEND_STEP = 22, TICKS = 4 };

struct axes {
    int first_decade, last_decade;
    double findings;
};

static double x_of(const struct axes *axes, double seconds)
{
    return LEFT + (RIGHT - LEFT) * (log10(seconds) - axes->first_decade) /
                      (axes->last_decade - axes->first_decade);
}

static double y_of(const struct axes *axes, double findings)
{
    return BOTTOM - (BOTTOM - TOP) * findings / axes->findings;
}

static struct axes fit_axes(const struct comparison *comparison)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    double least = 1e-3, most = fmax(comparison->seconds, 1e-2);
    FOR_EACH (const struct detection, detection, comparison->detections) {
        g_hash_table_add(ids, (void *)detection->id);
        least = fmin(least, detection->first.search_cpu_seconds);
        most = fmax(most, detection->first.search_cpu_seconds);
    }
    return (struct axes){(int)floor(log10(least)), (int)ceil(log10(most)),
                         MAX(g_hash_table_size(ids), 1)};
}

static void put_axes(GString *out, const struct axes *axes)
{
    for (int decade = axes->first_decade; decade <= axes->last_decade; decade++)
        g_string_append_printf(out,
                               "<path d=\"M%1$.1f %2$d V%3$d\" stroke=\"#ddd\"/>"
                               "<text x=\"%1$.1f\" y=\"%3$d\" dy=\"18\" "
                               "text-anchor=\"middle\">%4$g</text>\n",
                               x_of(axes, pow(10, decade)), TOP, BOTTOM, pow(10, decade));
    for (int tick = 0; tick <= TICKS; tick++)
        g_string_append_printf(out,
                               "<path d=\"M%2$d %1$.1f H%3$d\" stroke=\"#ddd\"/>"
                               "<text x=\"%2$d\" y=\"%1$.1f\" dx=\"-6\" dy=\"4\" "
                               "text-anchor=\"end\">%4$g</text>\n",
                               y_of(axes, axes->findings * tick / TICKS), LEFT, RIGHT,
                               axes->findings * tick / TICKS);
    g_string_append_printf(
        out,
        "<text x=\"%d\" y=\"%d\" dy=\"40\" text-anchor=\"middle\">search CPU-seconds</text>\n"
        "<text transform=\"translate(16 %d) rotate(-90)\" text-anchor=\"middle\">bugs found, mean "
        "over the seeds</text>\n",
        (LEFT + RIGHT) / 2, BOTTOM, (TOP + BOTTOM) / 2);
}

static int compare_times(const void *a, const void *b)
{
    double first = (*(const struct detection *const *)a)->first.search_cpu_seconds;
    double second = (*(const struct detection *const *)b)->first.search_cpu_seconds;
    return (first > second) - (first < second);
}

static void put_curve(GString *out, const struct comparison *comparison, const struct axes *axes,
                      unsigned strategy)
{
    static const char *const colours[] = {"#000000", "#d55e00", "#0072b2",
                                          "#009e73", "#cc79a7", "#e69f00"};
    const char *colour = colours[strategy % G_N_ELEMENTS(colours)];
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    double found = 0;
    FOR_EACH (struct detection, detection, comparison->detections)
        if (detection->strategy == strategy)
            g_ptr_array_add(own, detection);
    g_ptr_array_sort(own, compare_times);
    g_string_append_printf(out, "<path fill=\"none\" stroke-width=\"2\" stroke=\"%s\" d=\"M%d %d",
                           colour, LEFT, BOTTOM);
    FOR_EACH (const struct detection, detection, own)
        g_string_append_printf(out, " H%.1f V%.1f", x_of(axes, detection->first.search_cpu_seconds),
                               y_of(axes, ++found / comparison->runs));
    g_string_append_printf(
        out, " H%d\"/>\n<text x=\"%d\" dx=\"12\" y=\"%u\" fill=\"%s\">%s</text>\n",
        comparison->seconds > 0 ? (int)x_of(axes, comparison->seconds) : RIGHT, RIGHT,
        TOP + LEGEND_STEP * (strategy + 1), colour, list_at(comparison->strategies, strategy));
}

char *comparison_svg(const struct comparison *comparison)
{
    struct axes axes = fit_axes(comparison);
    GString *out = g_string_new(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 700 370\" font-size=\"13\" "
        "font-family=\"sans-serif\">\n<title>Bugs found against time</title>\n"
        "<rect width=\"700\" height=\"370\" fill=\"#fff\"/>\n");
    put_axes(out, &axes);
    for (unsigned i = 0; i < comparison->strategies->len; i++)
        put_curve(out, comparison, &axes, i);
    g_string_append(out, "</svg>\n");
    return g_string_free(out, false);
}
