"""fRMRRP: its score, and the searches for the best subset."""

from fsrepro.selectors.frmrrp.selector import FRMRRP
