"""Django's settings, one module for each subject."""

from guanghu.settings.autonomy import *
from guanghu.settings.files import *
from guanghu.settings.github import *
from guanghu.settings.installation import *
from guanghu.settings.llm import *
from guanghu.settings.logs import *
from guanghu.settings.messengers import *
from guanghu.settings.notices import *
from guanghu.settings.notion import *
from guanghu.settings.proxy import *
from guanghu.settings.releases import *
from guanghu.settings.stores import *
from guanghu.settings.web import *
