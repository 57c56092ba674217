import pytest

from onoma.names.profiling import name_part_of

HEADINGS = {
    "surnames": """lname, LName, customer_lname, l_name, customerLName, CUSTOMER-L-NAME, lname2, LAST_NM, last
        , Applicant Surname, Surname of applicant, customerlastname, LastNames, family name, Kundennachname
        , Primer apellido, Nom de famille, Soyadı, Фамилия клиента, 姓""",
    "given names": """FName, f_name, cust_fname, firstName, First name(s), Given Names, MIDDLENAME, forename
        , Kundenvorname, Vornamen, Prénom, nombre_de_pila, Imię, Имя""",
    None: """model_name, staff_name, channel_name, ModelName, MODELNAME, Hotel Name, full_name, URLName
        , G/L Name, P&L name, chief name, blast_name, dinosaur_name, flavor_name, flavorname, before_name
        , product_family_name, last_login, PDFName, first_nmr, name, """,
}


@pytest.mark.parametrize("part", HEADINGS)
def test_a_heading_is_read_by_its_words(part):
    headings = [heading.strip() for heading in HEADINGS[part].split(",")]
    assert {heading: name_part_of(heading) for heading in headings} == dict.fromkeys(headings, part)
