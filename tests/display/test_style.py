from matplotlib.figure import Figure

from cartlit.display.style import describe


def test_alt_text_says_each_title_label_and_key_once():
    figure = Figure()
    figure.supxlabel(r"price $\alpha$")
    for axes, title in zip(figure.subplots(1, 2), ["Grown", "Pruned"]):
        axes.plot([0, 1], label="training")
        axes.set_title(title, loc="left")
        axes.set_ylabel("risk")
        axes.legend()
    assert describe(figure) == (
        "Plot: Grown, risk against price alpha. Pruned, risk against price alpha. "
        "Showing training."
    )
