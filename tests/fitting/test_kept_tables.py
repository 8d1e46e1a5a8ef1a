"""Tables as people keep them: text, gaps, dates, named classes; and formulas."""

import numpy as np
import pandas as pd
import pytest

from derivations.fitting import fit, report
from numeric.tables import csv_text, delimited

rng = np.random.default_rng(5)
N = 48
FLATS = pd.DataFrame(
    {
        "flat": [f"flat {k}" for k in range(N)],
        "area": rng.uniform(30, 120, N).round(1),
        "district": rng.choice(["North", "Harbour", "Old Town"], N),
        "let": pd.Timestamp("2020-01-05") + pd.to_timedelta(rng.permutation(N) * 9, "D"),
        "rent": rng.normal(900, 100, N).round(),
    }
)
AREA, RENT, DAYS = FLATS.area, FLATS.rent, (FLATS.let - FLATS.let.min()).dt.days
NORTH, OLD = FLATS.district == "North", FLATS.district == "Old Town"
FORMS = ["frame", "csv", "large csv", "xlsx", "parquet"]


def least_squares(columns, target=RENT, rows=slice(None)):
    design = np.column_stack([*columns, np.ones(N)]).astype(float)
    return pytest.approx(np.linalg.lstsq(design[rows], np.asarray(target)[rows])[0], rel=1e-9)


def values(fitted):
    return [*fitted.coefficients.values(), fitted.intercept]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    def saved(frame, form="csv", **options):
        path = tmp_path / f"t.{form.split()[-1]}"
        if form == "large csv":
            monkeypatch.setattr(delimited, "WORTH_PANDAS", 0)
            monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 300)
        if form != "frame":
            writer = {"xlsx": "to_excel", "parquet": "to_parquet"}.get(form, "to_csv")
            getattr(frame, writer)(path, index=False, **options)
        return frame if form == "frame" else path

    return saved


@pytest.mark.parametrize("form", FORMS)
def test_text_gaps_and_dates(saved, form):
    frame = FLATS.assign(remark=None)
    frame.loc[3, "area"] = frame.loc[7, "district"] = frame.loc[9, "let"] = None
    fitted = fit(saved(frame, form), "rent")
    complete = ~np.isin(np.arange(N), [3, 7, 9])
    assert list(fitted.coefficients) == ["area", "district[North]", "district[Old Town]", "let"]
    assert values(fitted) == least_squares([AREA, NORTH, OLD, DAYS], rows=complete)
    notes = "\n".join(fitted.notes)
    for phrase in ("'flat' names the rows", "3 of 48", "with 'Harbour'", "days since 2020-01-05"):
        assert phrase in notes
    (predicted,) = fitted.predict(saved(FLATS[:2], form))
    row = [AREA[0], NORTH[0], OLD[0], DAYS[0], 1]
    assert predicted["rent"][0] == pytest.approx(np.dot(values(fitted), row))
    assert predicted["district"].tolist() == FLATS.district[:2].tolist()


@pytest.mark.parametrize("form", ["frame", "csv", "large csv", "xlsx"])
@pytest.mark.parametrize("cell", ["12o", "7 m²", float("inf")])
def test_a_bad_cell_among_numbers_is_still_an_error(saved, form, cell):
    frame = FLATS.astype({"area": object})
    frame.loc[30, ["area", "rent"]] = cell, None
    with pytest.raises(ValueError, match=r"row 3[12], column 'area'"):
        fit(saved(frame, form), "rent")


def test_amounts_with_a_unit_are_no_categories(saved):
    with pytest.raises(ValueError, match=r"column 'area': '\$"):
        fit(saved(FLATS.assign(area=[f"${value}" for value in AREA])), "rent")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%FT%TZ"])
def test_spellings_of_dates(saved, form):
    fitted = fit(saved(FLATS, date_format=form), "rent", ["let"])
    assert values(fitted) == least_squares([DAYS])


def test_dates_that_may_have_the_day_or_the_month_first(saved):
    path = saved(pd.DataFrame({"t": ["01/02/2024", "02/02/2024", "03/02/2024"], "y": [0, 1, 2]}))
    with pytest.raises(ValueError, match=r"row 2, column 't'.*--dates dmy"):
        fit(path, "y")
    assert fit(path, "y", dates="dmy").coefficients["t"] == pytest.approx(1)
    assert fit(path, "y", dates="mdy").coefficients["t"] == pytest.approx(1 / 30, rel=0.01)


def test_a_time_zone_does_not_stretch_a_day():
    zoned = FLATS.assign(let=FLATS.let.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"))
    assert values(fit(zoned, "rent", ["let"])) == least_squares([DAYS])


def test_categories_have_no_powers_and_one_is_whole_without_an_intercept():
    fitted = fit(FLATS, "rent", ["area", "district"], degree=2)
    assert values(fitted) == least_squares([AREA, AREA**2, NORTH, OLD])
    means = fit(FLATS, "rent", ["district"], intercept=False).coefficients
    assert [*means.values()] == pytest.approx(FLATS.groupby("district").rent.mean().tolist())


def test_a_grade_called_average_is_data(saved):
    grades = FLATS.assign(district=FLATS.district.replace("North", "Average"))
    assert fit(saved(grades), "rent").rows == N


def test_a_new_category_cannot_be_predicted():
    fitted = fit(FLATS, "rent", ["district"])
    assert len(next(fitted.predict(pd.DataFrame({"district": [" north"]})))["rent"]) == 1
    with pytest.raises(ValueError, match="'South' is none of the categories"):
        next(fitted.predict(pd.DataFrame({"district": ["South"]})))


@pytest.mark.parametrize("names", [("no", "yes"), ("Nein", "Ja"), ("not sold", "bought")])
def test_a_target_of_two_names_is_classified(names):
    dear = (RENT + AREA > 970).astype(int)
    fitted = fit(pd.DataFrame({"area": AREA, "y": np.array(names)[dear]}), "y")
    numbered = fit(pd.DataFrame({"area": AREA, "y": dear}), "y", method="logistic")
    assert (values(fitted), fitted.classes) == (values(numbered), list(names))
    chance = next(fitted.predict(FLATS))["y"]
    likelihood = np.log(np.where(dear, chance, 1 - chance)).sum()
    assert fitted.scores["log_likelihood"] == pytest.approx(likelihood)
    assert fitted.scores["accuracy"] == np.mean((chance > 0.5) == dear)
    assert "z" in report.data(fitted)["inference"]["area"]


def test_a_target_of_several_names():
    sizes = np.array(["=small", "medium", "large"])[np.digitize(AREA, [60, 90])]
    fitted = fit(pd.DataFrame({"area": (AREA - 75) / 20, "size": sizes}), "size")
    predicted = list(fitted.predict(pd.DataFrame({"area": [-2, 0, 2]})))
    assert "".join(csv_text(predicted)) == "area,size\n-2,'=small\n0,medium\n2,large\n"
    with pytest.raises(ValueError, match="3 classes: use --method softmax"):
        fit(FLATS, "district", ["area"], method="logistic")


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("rent ~ log(area) + area:let", {"log(area)": np.log(AREA), "area:let": AREA * DAYS}),
        (
            "RENT ~ I(area^2 + 1) + np.sqrt(`let`)",
            {"I(area ^ 2 + 1)": AREA**2 + 1, "np.sqrt(let)": DAYS**0.5},
        ),
        ("rent ~ I(area > 70)", {"I(area > 70)": AREA > 70}),
        ("rent ~ . - let", {"area": AREA, "district[North]": NORTH, "district[Old Town]": OLD}),
        (
            "rent ~ area + area:C(district)",
            {
                "area": AREA,
                "area:district[North]": AREA * NORTH,
                "area:district[Old Town]": AREA * OLD,
            },
        ),
    ],
)
def test_formulas(formula, terms):
    fitted = fit(FLATS, formula=formula)
    assert list(fitted.coefficients) == list(terms)
    assert values(fitted) == least_squares(terms.values())
    assert next(fitted.predict(FLATS[:1]))["rent"] == pytest.approx(
        next(fitted.predict(FLATS))["rent"][:1]
    )


def test_a_formula_may_transform_the_target_and_take_numbers_as_categories():
    frame = FLATS.assign(rooms=np.arange(N) % 3 + 9, floor=np.arange(N) % 2)
    fitted = fit(frame, "rent", formula="log(rent) ~ C(rooms) + C(floor)")
    assert list(fitted.coefficients) == ["rooms[10]", "rooms[11]", "floor[1]"]
    columns = [frame.rooms == 10, frame.rooms == 11, frame.floor]
    assert values(fitted) == least_squares(columns, np.log(RENT))
    assert fit(frame, formula="rent ~ area - 1").intercept is None


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("rent ~ print(area)", "is no term"),
        ("rent ~ I(area.sum())", "is no term"),
        ("rent ~ {[area][0]}", "is no term"),
        ("open(rent) ~ area", "is no term"),
        ("rent ~ area^2", r"written I\(area\^2\)"),
        ("rent ~ log(size)", "no column is called 'size'"),
        ("rent ~ log(let)", "not finite where let = 0"),
        ("rent ~ log(district)", "holds categories"),
        ("rent ~ area +", "cannot be read"),
        ("rent ~ log(area", "cannot be read"),
        ("rent ~ area | let", "no |"),
        ("rent ~ 1", "no term"),
        ("area", "name the column to explain"),
    ],
)
def test_a_formula_is_never_code(formula, message):
    with pytest.raises(ValueError, match=message):
        fit(FLATS, formula=formula)
