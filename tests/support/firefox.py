"""The dashboard in Firefox. Playwright drives only its own build of it, so this is Selenium."""

from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

# With no name resolved and no proxy, it reaches only the addresses that a test gives it.
_OFFLINE = {"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0}


@contextmanager
def open_firefox(program, geckodriver, profile):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    for name, value in _OFFLINE.items():
        options.set_preference(name, value)
    profile.mkdir()
    # Given a driver, Selenium downloads none.
    service = webdriver.FirefoxService(geckodriver, service_args=["--profile-root", str(profile)])
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1440, 900)
        yield Firefox(driver)


class Firefox:
    """Each step waits for its part of the page, and outlasts a redraw. `trouble` has the scripts' errors."""

    def __init__(self, driver):
        self.driver, self.trouble = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.trouble.append(error.text))

    def _first(self, where, text, action):
        def found(driver):
            for node in driver.find_elements(By.CSS_SELECTOR, where):
                if node.is_displayed() and text.lower() in node.text.lower():
                    action(node)
                    return True
            return False

        wait = WebDriverWait(self.driver, 60, 0.2, [StaleElementReferenceException])
        wait.until(found, f"no {where} shows {text!r}")

    def shows(self, text, where="main"):
        self._first(where, text, lambda _: None)

    def click(self, where, text=""):
        self._first(where, text, lambda node: node.click())

    def type(self, where, *keys):
        self._first(where, "", lambda node: node.send_keys(*keys))

    def overflows(self):
        main = self.driver.find_element(By.TAG_NAME, "main")
        return main.get_property("scrollWidth") > main.get_property("clientWidth")
