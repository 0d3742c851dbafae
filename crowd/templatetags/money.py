from django import template

from crowd.pay import money

register = template.Library()
register.filter(money)
