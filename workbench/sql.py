"""Query the store."""

from fastapi import APIRouter

router = APIRouter()
